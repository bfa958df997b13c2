//! Rows of plain literals as one byte string, which the runtime's `typed/packed.rs` reads. An unoptimised build takes
//! far longer to compile a call for each cell.

use proc_macro2::{Literal, TokenTree};

use crate::syntax::{Cell, Row};

/// `None` unless every cell is a literal that stands for itself.
pub fn pack(rows: &[Row]) -> Option<Literal> {
    let mut packed = Vec::new();
    for row in rows {
        for cell in &row.cells {
            pack_cell(cell, &mut packed)?;
        }
    }
    Some(Literal::byte_string(&packed))
}

/// A letter for the kind of cell, a length, `:` and that many bytes.
fn pack_cell(cell: &Cell, packed: &mut Vec<u8>) -> Option<()> {
    let parsed = |token: &TokenTree| match token {
        TokenTree::Literal(literal) => Some(syn::Lit::new(literal.clone())),
        _ => None,
    };
    let (kind, bytes) = match cell {
        Cell::Present(inner, _) => return pack_cell(inner, packed),
        Cell::Null(_) => (b'n', Vec::new()),
        Cell::Anything(_) => (b'_', Vec::new()),
        Cell::Bool(token) => (if token.to_string() == "true" { b'T' } else { b'F' }, Vec::new()),
        Cell::Fraction(digits, _) => (b'f', digits.clone().into_bytes()),
        Cell::Duration(nanos, _) => (b'd', nanos.to_string().into_bytes()),
        Cell::Integer(tokens) => {
            let syn::Lit::Int(magnitude) = parsed(tokens.last()?)? else { return None };
            let sign = if tokens.len() > 1 { "-" } else { "" };
            let digits = format!("{sign}{}", magnitude.base10_digits());
            digits.parse::<i128>().ok()?;
            (b'i', digits.into_bytes())
        }
        Cell::Text(token) | Cell::Bytes(token) => match parsed(token)? {
            syn::Lit::Str(text) => (b't', text.value().into_bytes()),
            syn::Lit::ByteStr(bytes) => (b'b', bytes.value()),
            _ => return None,
        },
        _ => return None,
    };
    packed.push(kind);
    packed.extend_from_slice(bytes.len().to_string().as_bytes());
    packed.push(b':');
    packed.extend_from_slice(&bytes);
    Some(())
}
