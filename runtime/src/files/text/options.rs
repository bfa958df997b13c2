//! What a user can say about a text file that the file does not say itself.

use encoding_rs::Encoding;

use super::convention::Reading;
use crate::columns::Unfit;
use crate::columns::exchange::{listed, quoted};

/// Settles what is ambiguous in a text file. The default leaves everything to the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(super) dates: Option<Reading>,
    pub(super) decimal: Option<Reading>,
    pub(super) separator: Option<u8>,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) null: Option<String>,
    pub(super) quotes: Option<bool>,
    pub(super) trim: Option<bool>,
    /// How many digits of a bare number of time are a fraction of a second.
    pub(super) time_places: Option<u8>,
    pub(super) sparse: bool,
    /// Whether each row stands alone, so that no cell settles how another is read.
    pub(super) are_rows_apart: bool,
}

impl Options {
    /// The name of each option, and what it says.
    pub const ALL: &[(&str, &str)] = &[
        ("dates", "How to read 1/2/2027: day_first or month_first"),
        ("decimal", "The decimal mark: . or ,"),
        ("separator", "What stands between cells: one character, or tab"),
        ("encoding", "The encoding of text with no byte order mark, such as windows-1252"),
        ("null", "A word that stands for null, such as NA"),
        ("quotes", "Whether \" encloses cells: true or false"),
        ("trim", "Whether unquoted text loses the spaces around it: true or false"),
        ("time_unit", "The unit of times and durations that are bare numbers: s, ms, us or ns"),
        ("sparse", "Whether an Option column may be missing from every JSON object: true or false"),
    ];

    /// What of these applies to the messages of a stream.
    pub(crate) fn for_messages(&self) -> Self {
        let (dates, time_places, encoding) = (self.dates, self.time_places, Some(encoding_rs::UTF_8));
        Self { dates, time_places, encoding, sparse: true, are_rows_apart: true, ..Self::default() }
    }

    /// How many digits of a bare number of time are a fraction of a second, if `time_unit` says.
    #[doc(hidden)]
    pub fn time_places(&self) -> Option<u8> {
        self.time_places
    }

    /// Sets one of [`Self::ALL`], as in `options.set("dates", "day_first")`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Unfit> {
        let refusal = |allowed: &str| Unfit(format!("`{name}` is {allowed}, not {}", quoted(value)));
        let choice = |words: &[&str]| {
            let found = words.iter().position(|word| *word == value.replace('-', "_"));
            found.ok_or_else(|| refusal(&format!("one of {}", listed(words.iter().copied()))))
        };
        let switch = || choice(&["false", "true"]).map(|index| index == 1);
        match name {
            "dates" => {
                self.dates = Some([Reading::DayFirst, Reading::MonthFirst][choice(&["day_first", "month_first"])?])
            }
            "decimal" => self.decimal = Some([Reading::Point, Reading::Comma][choice(&[".", ","])?]),
            "separator" => {
                self.separator = Some(match value.as_bytes() {
                    b"tab" | b"\\t" => b'\t',
                    &[byte] if !b"\"\r\n".contains(&byte) => byte,
                    _ => return Err(refusal("`tab`, or one ASCII character other than a quote or a line break")),
                });
            }
            "encoding" => {
                let encoding = Encoding::for_label_no_replacement(value.as_bytes());
                self.encoding = Some(encoding.ok_or_else(|| refusal("a name such as `utf-8` or `windows-1252`"))?);
            }
            "null" => self.null = Some(value.into()),
            "quotes" => self.quotes = Some(switch()?),
            "trim" => self.trim = Some(switch()?),
            "time_unit" => self.time_places = Some([0, 3, 6, 9][choice(&["s", "ms", "us", "ns"])?]),
            "sparse" => self.sparse = switch()?,
            _ => {
                let known = listed(Self::ALL.iter().map(|(name, _)| *name));
                return Err(Unfit(format!("{} is not an option of a text file; they are {known}", quoted(name))));
            }
        }
        Ok(())
    }
}
