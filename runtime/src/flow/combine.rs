//! The steps on two flows: joins and `union`.

use super::{Flow, is_carried, is_order_key, kept};
use crate::columns::{Field, Kind, Name, Type, position};
use crate::plan::{Function, Join, JoinKind, Plan, Site, Step};

pub(super) fn common(left: &Type, right: &Type) -> Type {
    left.common(right).expect("rustc has checked that the types agree")
}

impl Flow {
    /// Recodes each named column to its kind.
    pub(super) fn with_kinds(&self, site: &'static Site, kinds: &[(&str, &Kind)]) -> Self {
        let mut columns: Vec<_> = self.plan.fields.iter().map(kept).collect();
        for &(name, kind) in kinds {
            columns[self.plan.position(name)].1.ty.kind = kind.clone();
        }
        self.project(site, columns)
    }

    pub fn join(
        &self,
        site: &'static Site,
        kind: JoinKind,
        right: &Self,
        keys: &[(&str, &str)],
        condition: Option<Function>,
    ) -> Self {
        // Carried columns survive only with whole rows, so not from a side that may be missing.
        let left_carries = !matches!(kind, JoinKind::Right | JoinKind::Full);
        let left = self.keeping(site, &|field| !is_order_key(field) && (left_carries || !is_carried(field)));
        let right_carries =
            matches!(kind, JoinKind::Inner | JoinKind::Right) && !left.plan.fields.iter().any(is_carried);
        let right = right.keeping(site, &|field| !is_order_key(field) && (right_carries || !is_carried(field)));

        let types: Vec<_> =
            keys.iter().map(|&(l, r)| common(&left.plan.field(l).ty, &right.plan.field(r).ty)).collect();
        let (left_kinds, right_kinds): (Vec<_>, Vec<_>) =
            keys.iter().zip(&types).map(|(&(l, r), ty)| ((l, &ty.kind), (r, &ty.kind))).unzip();
        let inputs = vec![left.with_kinds(site, &left_kinds).plan, right.with_kinds(site, &right_kinds).plan];

        let keys = keys.iter().map(|&(left, right)| (Name::from(left), Name::from(right))).collect();
        Self { plan: Plan::new(Step::Join(Join { kind, keys, condition }), inputs, site) }
    }

    pub fn union(&self, site: &'static Site, other: &Self) -> Self {
        let shared = |field: &&Field| !is_order_key(field) && position(&other.plan.fields, &field.name).is_some();
        let columns: Vec<_> = (self.plan.fields.iter().filter(shared))
            .map(|field| {
                (
                    field.name.clone(),
                    Field { ty: common(&field.ty, &other.plan.field(&field.name).ty), ..field.clone() },
                )
            })
            .collect();
        let inputs = vec![self.project(site, columns.clone()).plan, other.project(site, columns).plan];
        Self { plan: Plan::new(Step::Union, inputs, site) }
    }
}
