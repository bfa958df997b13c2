//! Every kind of join, and the steps that combine or reshape tables.

use pipeline_test::prelude::*;

macro_rules! join_then_sum {
    ($($name:ident: $join:ident $key:ident),*) => {
        pipeline! {$(
            fn $name(t: { k: $key, v: i64 }, u: { k: $key, w: i64 }) -> { sv: Option<i64>, sw: Option<i64> } {
                t.$join(u, k).agg(sv = sum(v), sw = sum(w))
            }
        )*}
    };
}

join_then_sum!(inner: join i64, on_text: join String, left: left_join i64, right: right_join i64, full: full_join i64);

pipeline! {
    fn semi(t: { k: i64, v: i64 }, u: { k: i64 }) -> { sv: Option<i64> } { t.semi_join(u, k).agg(sv = sum(v)) }

    fn anti(t: { k: i64, v: i64 }, u: { k: i64 }) -> { sv: Option<i64> } { t.anti_join(u, k).agg(sv = sum(v)) }

    fn cross(t: { v: i64 }, u: { w: i64 }) -> { sv: Option<i64>, sw: Option<i64> } {
        t.cross_join(u).agg(sv = sum(v), sw = sum(w))
    }

    fn conditional(t: { k: i64, v: i64 }, u: { k: i64, w: i64 }) -> { sv: Option<i64>, sw: Option<i64> } {
        t.join(u, k, |v, w| v < w).agg(sv = sum(v), sw = sum(w))
    }

    fn look_up(t: { k: i64, v: i64 }, u: { k: i64, w: String }) -> { k: i64, v: i64, w: String } { t.join(u, k) }

    fn union(t: { k: i64, v: i64 }, u: { k: i64, v: i64 }) -> { k: i64, r: i64 } {
        t.union(u).group_by(k).agg(r = sum(v))
    }

    fn unpivot(t: { k: i64, a: i64, b: i64 }) -> { k: i64, name: String, v: i64 } { t.unpivot([a, b], into (name, v)) }
}

crate::in_memory! {
    inner(t, u), on_text(t, u), left(t, u), right(t, u), full(t, u), semi(t, u), anti(t, u), cross(t, u),
    conditional(t, u), look_up(t, u), union(t, u), unpivot(t),
}
