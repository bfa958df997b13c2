//! Each form of `expect`.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

#[derive(Schema, Clone)]
struct Item {
    id: i64,
    name: String,
}

fail_as_noted!(equals, wildcards, two_flows, contains, all_and_unique, satisfies, fails_and_succeeds, no_rows);

pipeline_test! {
    given t = [(id, name), (1, "a"), (2, "b"), (2, "b")];

    #[should_panic]
    test equals {
        expect t == [(name, id), ("b", 2), ("a", 1), ("b", 2)];
        // fails: 1 row is extra … a duplicate
        expect t == [(id, name), (1, "a"), (2, "b")];
        // fails: 1 row is missing
        expect t == [(id, name), (1, "a"), (1, "a"), (2, "b"), (2, "b")];
        // fails: (2 match)
        expect t == [(id, name), (1, "a"), (1, "a"), (2, "b")];
        // fails: 1 row differs … "x"
        expect t == [(id, name), (1, "x"), (2, "b"), (2, "b")];
        // fails: (1 matches)
        expect t == [(id, name), (1, "b"), (2, "a"), (2, "b")];
        expect t == [(id, ..), (1), (2), (2)];
        // fails: 1 row is extra
        expect t == [(id, ..), (1), (2)];
        expect t.filter(|id| id == 2) == [(id), (2), (2)] with (name = "b");
        // fails: (0 match)
        expect t.filter(|id| id == 2) == [(id), (2), (2)] with (name = "c");
        expect t.filter(|id| id == 1) == rows([Item { id: 1, name: "a".into() }]);
        // fails: 1 row differs
        expect t.filter(|id| id == 1) == rows([Item { id: 1, name: "b".into() }]);
    }

    #[should_panic]
    test wildcards {
        expect t == [(id, name), (_, _), (_, "b"), (2, _)];
        expect [(n: Option<i64>), (null)] == [(n), (_)];
        // fails: 1 row is extra
        expect t == [(id, name), (_, _), (_, _)];
        // fails: (2 match)
        expect t == [(id, name), (_, "a"), (1, _), (2, "b")];
    }

    #[should_panic]
    test two_flows {
        flow optional = t.map(id = |id| Some(id)).select(name, id);
        expect t == optional;
        expect optional == t;
        // fails: 1 row is extra
        expect t == t.distinct();
        // fails: 1 row differs
        expect t.map(id = |id| id) == t.map(id = |id| (id > 1).then_some(id));
        given wanted = [(id, name), (1, "a"), (2, "b")];
        expect t.distinct() == wanted;
        // fails: wrong order
        expect t.distinct().sort_by(desc(id)) == wanted;
    }

    #[should_panic]
    test contains {
        expect t contains [(id, name), (2, "b"), (2, "b")];
        expect t contains [(name, ..), ("a")];
        // fails: 1 row is missing
        expect t contains [(id, name), (1, "a"), (1, "a")];
        // fails: 3
        expect t contains [(id, name), (3, "c")];
        // fails: proves nothing
        expect t contains rows(Vec::<Item>::new());
    }

    #[should_panic]
    test all_and_unique {
        expect t.all(|id, name| id > 0 && name.len() == 1);
        // fails: `all` is false for 2 of 3 rows
        expect t.all(|id| id < 2);
        // fails: divide by zero
        expect t.all(|id| 1 / (id - 1) < 9);
        expect t.distinct().unique(id);
        // fails: `id` is not unique
        expect t.unique(id);
        given pairs = [(a, b), (1, 1), (1, null), (2, null)];
        expect pairs.unique(a, b);
        // fails: `b` is not unique
        expect pairs.unique(b);
        // fails: 2 keys occur
        expect [(x), (0.0), (-0.0), (f64::NAN), (-f64::NAN)].unique(x);
    }

    #[should_panic]
    test satisfies {
        expect t satisfies |rows| rows.len() == 3 && rows[0].id > 0;
        expect t.sort_by(id) satisfies |rows| rows[0].name == "a";
        // fails: `satisfies` is false … 3 rows
        expect t satisfies |rows| rows.len() == 2;
        // fails: index out of bounds
        expect t satisfies |rows| rows[3].id > 0;
    }

    #[should_panic]
    test fails_and_succeeds {
        flow broken = t.assert(|id| id > 1, "id is large");
        expect broken fails "is large";
        expect t.map(x = |id| 1 / (id - 1)) fails "divide by zero";
        expect t succeeds;
        // fails: the error says something else … id is large
        expect broken fails "overflow";
        // fails: the error says something else
        expect broken fails "\"a\"";
        // fails: the error says something else
        expect broken fails "forms.rs";
        // fails: the flow succeeded with 3 rows
        expect t fails "anything";
        // fails: the flow failed … id is large … (1,  "a")
        expect broken succeeds;
        // fails: the flow failed
        expect broken.filter(|| false) == [];
        // fails: the flow failed
        expect broken.limit(0) == [];
        // fails: the flow failed
        expect t.map(unread = |id| 1 / (id - 1)).agg(n = count()) == [(n), (3)];
        // fails: the flow failed
        expect t.filter(|| false).semi_join(broken, id) == [];
    }

    #[should_panic(expected = "`fails` needs some of the message")]
    test fails_needs_a_message {
        let message = "";
        expect t.assert(|| false, "no") fails message;
    }

    #[should_panic]
    test no_rows {
        given empty = [(n: Option<i64>)];
        given one_null = [(n: Option<i64>), (null)];
        expect empty == [];
        expect empty == [(n)];
        expect empty.agg(rows = count()) == [(rows), (0)];
        // fails: 1 row is missing
        expect empty == [(n), (null)];
        // fails: 1 row is extra
        expect one_null == [];
        // fails: `all` saw no rows
        expect empty.all(|n| n.is_some());
        // fails: `unique` saw no rows
        expect empty.unique(n);
        // fails: both flows are empty
        expect empty == one_null.filter(|n| n.is_some());
    }
}
