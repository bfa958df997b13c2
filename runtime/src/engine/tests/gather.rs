//! Moving cells, against Arrow's kernels.

use arrow_array::{Array, ArrayRef, BooleanArray, UInt32Array};
use proptest::collection::vec;
use proptest::prelude::*;

use super::generate::{any_type, cell, seeded};
use super::model;
use crate::columns::{Batch, gather};

/// Slices of arrays of one type, of which the first has a cell.
fn parts() -> impl Strategy<Value = Vec<ArrayRef>> {
    any_type().prop_flat_map(|ty| {
        (vec(cell(&ty), 2..9), vec(vec(cell(&ty), 1..9), 0..3)).prop_map(move |(first, others)| {
            let slice = |cells: &Vec<_>| model::array(&ty, cells.iter()).slice(1, cells.len() - 1);
            [&first].into_iter().chain(&others).map(slice).collect()
        })
    })
}

#[track_caller]
fn assert_same(ours: &ArrayRef, theirs: Result<ArrayRef, arrow_schema::ArrowError>) {
    ours.to_data().validate_full().unwrap();
    assert_eq!(ours, &theirs.unwrap());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn take_and_filter_agree(parts in parts(), picks in vec((any::<u32>(), any::<bool>(), any::<bool>()), 9..20)) {
        let (column, rows) = (&parts[0], parts[0].len());
        // Any number may lie under a null index.
        let values = picks.iter().map(|&(row, is_valid, _)| if is_valid { row % rows as u32 } else { row }).collect();
        let indices = UInt32Array::new(values, Some(picks.iter().map(|pick| pick.1).collect()));
        let plain: UInt32Array = indices.iter().collect();
        assert_same(&gather::take(column, &indices), arrow_select::take::take(column, &plain, None));

        let keep: BooleanArray = picks[..rows].iter().map(|pick| pick.1.then_some(pick.2)).collect();
        let kept = Batch { columns: vec![column.clone()], rows }.filter(&keep);
        assert_same(&kept.columns[0], arrow_select::filter::filter(column, &keep));
    }

    #[test]
    fn concat_and_interleave_agree(parts in parts(), picks in vec(any::<(usize, usize)>(), 0..20)) {
        let arrays: Vec<&dyn Array> = parts.iter().map(AsRef::as_ref).collect();
        assert_same(&gather::concat(&arrays), arrow_select::concat::concat(&arrays));

        let place = |&(part, row): &(usize, usize)| Some((part % parts.len(), row.checked_rem(parts[part % parts.len()].len())?));
        let places: Vec<_> = picks.iter().filter_map(place).collect();
        let ours = gather::interleave(&parts.iter().collect::<Vec<_>>(), &places);
        assert_same(&ours, arrow_select::interleave::interleave(&arrays, &places));
    }

    #[test]
    fn filled_agrees_with_zip(parts in parts()) {
        let values = parts.iter().flat_map(|part| (0..part.len()).map(|row| part.slice(row, 1)));
        for value in values.filter(|value| value.is_valid(0)) {
            let (column, values) = (&parts[0], gather::take(&value, &vec![0; parts[0].len()].into()));
            let is_valid: BooleanArray = (0..column.len()).map(|row| Some(column.is_valid(row))).collect();
            assert_same(&gather::filled(column, &value), arrow_select::zip::zip(&is_valid, column, &values));
        }
    }

    #[test]
    fn either_agrees_with_zip(parts in parts(), mask in vec(any::<bool>(), 8)) {
        let (first, rows) = (&parts[0], parts[0].len());
        let mask = BooleanArray::from(mask[..rows].to_vec());
        let second = Batch { columns: vec![first.clone()], rows }.reversed().columns.remove(0);
        assert_same(&gather::either(mask.values(), first, &second), arrow_select::zip::zip(&mask, first, &second));
        let one = gather::take(&second, &vec![0; rows].into());
        assert_same(&gather::either(mask.values(), first, &second.slice(0, 1)), arrow_select::zip::zip(&mask, first, &one));
    }
}
