//! Reads the literals that the macros' `lower/packed.rs` has packed into a byte string.

use super::Literal;

const PACKED: &str = "the macros pack whole cells";

/// Each cell is a letter for its kind, a length, `:` and that many bytes.
pub fn unpack(packed: &'static [u8], cells: &mut Vec<Literal>) {
    let mut at = 0;
    while at < packed.len() {
        let (kind, mut length) = (packed[at], 0);
        at += 1;
        while packed[at] != b':' {
            length = length * 10 + (packed[at] - b'0') as usize;
            at += 1;
        }
        let bytes = &packed[at + 1..at + 1 + length];
        at += 1 + length;
        let text = || str::from_utf8(bytes).expect(PACKED);
        cells.push(match kind {
            b'n' => Literal::Null,
            b'_' => Literal::Anything,
            b'T' | b'F' => Literal::Bool(kind == b'T'),
            b'i' => Literal::Integer(text().parse().expect(PACKED)),
            b'd' => Literal::Duration(text().parse().expect(PACKED)),
            b'f' => Literal::Fraction(text()),
            b't' => Literal::Text(text()),
            b'b' => Literal::Bytes(bytes),
            _ => unreachable!("{PACKED}"),
        });
    }
}
