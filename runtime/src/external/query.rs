//! The literals of a SQL text, as hints for generated inputs.

use crate::plan::Hint;

/// A slip here costs only a hint, so comments and quoted names get no care.
pub fn literals(query: &str) -> impl Iterator<Item = Hint> {
    query.split('\'').enumerate().flat_map(|(index, piece)| {
        if index % 2 == 1 {
            return vec![Hint::Text(piece.trim_matches('%').into())];
        }
        let words = piece.split(|c: char| !c.is_alphanumeric() && !"._$".contains(c));
        words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).filter_map(Hint::number).collect()
    })
}

#[test]
fn finds_texts_and_numbers_but_no_names() {
    let found: Vec<_> = literals("SELECT a1 FROM t WHERE b LIKE 'x 7%' AND c>=12.5 AND d = $1").collect();
    assert_eq!(found, [Hint::Text("x 7".into()), Hint::Number(125, 1)]);
}
