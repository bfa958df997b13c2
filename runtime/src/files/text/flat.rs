//! Finds the values of the commonest JSON object in one pass: it has the keys of the one before, and nothing nested or
//! escaped. Whatever else there is, valid or not, is left to `serde_json`.

/// What is left of the text.
struct Rest<'a> {
    text: &'a str,
    at: usize,
}

/// Puts the JSON of each value in `values`, and gives the object's length, if `text` starts with such an object.
pub fn values<'a>(text: &'a str, keys: &[String], values: &mut Vec<&'a str>) -> Option<usize> {
    let mut rest = Rest { text, at: 0 };
    values.clear();
    for (index, key) in keys.iter().enumerate() {
        rest.pass(if index == 0 { b'{' } else { b',' })?;
        let found = rest.value()?;
        (found.strip_prefix('"')?.strip_suffix('"')? == key).then_some(())?;
        rest.pass(b':')?;
        values.push(rest.value()?);
    }
    rest.pass(b'}').map(|()| rest.at)
}

impl<'a> Rest<'a> {
    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Moves to the next byte that is not blank.
    #[inline]
    fn token(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn pass(&mut self, mark: u8) -> Option<()> {
        (self.token()? == mark).then(|| self.at += 1)
    }

    #[inline(always)]
    fn value(&mut self) -> Option<&'a str> {
        let (first, start) = (self.token()?, self.at);
        match first {
            b'"' => self.string()?,
            b'-' | b'0'..=b'9' => self.number()?,
            _ => {
                self.at +=
                    ["true", "false", "null"].into_iter().find(|word| self.text[start..].starts_with(word))?.len()
            }
        }
        Some(&self.text[start..self.at])
    }

    /// Looks at eight bytes at a time for a quote, a backslash or a control character.
    #[inline(always)]
    fn string(&mut self) -> Option<()> {
        const ONES: u64 = u64::MAX / 255;
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
        self.at += 1;
        loop {
            let word = u64::from_le_bytes(*self.text.as_bytes()[self.at..].first_chunk()?);
            let found = below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1) | below(word, 0x20);
            if found != 0 {
                self.at += found.trailing_zeros() as usize / 8;
                return (self.peek()? == b'"').then(|| self.at += 1);
            }
            self.at += 8;
        }
    }

    /// One with no exponent.
    #[inline]
    fn number(&mut self) -> Option<()> {
        self.at += usize::from(self.peek()? == b'-');
        if self.peek()? == b'0' {
            self.at += 1
        } else {
            self.digits()?
        }
        if self.peek()? == b'.' {
            self.at += 1;
            self.digits()?;
        }
        Some(())
    }

    #[inline]
    fn digits(&mut self) -> Option<()> {
        let count = self.text.as_bytes()[self.at..].iter().position(|byte| !byte.is_ascii_digit())?;
        (count > 0).then(|| self.at += count)
    }
}

#[cfg(test)]
mod tests {
    use super::super::nested;
    use super::*;

    #[test]
    fn what_it_takes_serde_json_reads_alike() {
        let (keys, mut taken) = (["a", "é", "c", "d"].map(String::from), 0);
        let object = r#"{"a": -10.5, "é":"some text, then é" ,"c":null,"d":0}"#;
        for (at, letter) in object.char_indices() {
            for other in ["", " ", "0", "-", ".", "e", "\"", "\\", "\n", "\u{1f}", ",", "}", "[", "t", "!", "é"] {
                for kept in [0, letter.len_utf8()] {
                    let (text, mut found) =
                        (format!("{}{other}{}        ", &object[..at], &object[at + kept..]), Vec::new());
                    let Some(length) = values(&text, &keys, &mut found) else { continue };
                    let Ok(members) = nested::members(&text[..length], 0) else { panic!("{text} is not JSON") };
                    assert!(
                        members
                            .iter()
                            .map(|(key, value)| (&**key, *value))
                            .eq(keys.iter().map(|key| &**key).zip(found))
                    );
                    taken += 1;
                }
            }
        }
        assert!(taken > 100);
    }
}
