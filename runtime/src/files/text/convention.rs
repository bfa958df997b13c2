//! Which way a column spells its numbers or its dates.
//!
//! The first cell in the file that can be read only one way settles its column. That is a fact about the file, so
//! every part comes to the same verdict: one that cannot know which cell is first has the file surveyed from the top.

use std::sync::OnceLock;

use super::column::Context;
use super::fault::Fault;
use crate::columns::exchange::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Point,
    Comma,
    DayFirst,
    MonthFirst,
}

impl Reading {
    fn description(self) -> &'static str {
        match self {
            Self::Point => "a decimal point",
            Self::Comma => "a decimal comma",
            Self::DayFirst => "the day first",
            Self::MonthFirst => "the month first",
        }
    }

    fn options(self) -> &'static str {
        match self {
            Self::Point | Self::Comma => "`decimal: '.'` or `decimal: ','`",
            Self::DayFirst | Self::MonthFirst => "`dates: day_first` or `dates: month_first`",
        }
    }
}

enum Verdict {
    Option(Reading),
    Cell(Reading, String),
    /// No cell within reach settles it.
    Open,
}

/// Shared by all the parts of a file.
#[derive(Default)]
pub struct Convention(OnceLock<Verdict>);

impl Convention {
    pub fn new(option: Option<Reading>) -> Self {
        Self(option.map(Verdict::Option).map_or_else(OnceLock::new, OnceLock::from))
    }

    pub fn is_settled(&self) -> bool {
        self.0.get().is_some()
    }

    /// Records that a survey found nothing.
    pub fn close(&self) {
        self.0.get_or_init(|| Verdict::Open);
    }

    /// Whether any number with one point, and no other mark, is known to mean what it does in Rust.
    #[inline]
    pub fn takes_points(&self, context: &Context<'_>) -> bool {
        match self.0.get() {
            Some(Verdict::Option(known) | Verdict::Cell(known, _)) => *known == Reading::Point,
            Some(Verdict::Open) => !context.has_semicolons,
            None => false,
        }
    }

    /// Takes note of a cell that can be read in only one way.
    pub fn witness(&self, reading: Reading, cell: &str, context: &Context<'_>) -> Result<(), Fault> {
        if !context.from_the_top {
            context.survey(self)?;
        }
        let against = match self.0.get_or_init(|| Verdict::Cell(reading, cell.into())) {
            Verdict::Option(known) | Verdict::Cell(known, _) if *known == reading => return Ok(()),
            // These are the readings that `choose` falls back on.
            Verdict::Open if matches!(reading, Reading::Point | Reading::DayFirst) => return Ok(()),
            Verdict::Open => format!("earlier cells were read the other way; give {}", reading.options()),
            Verdict::Option(known) => format!("the option says {}", known.description()),
            Verdict::Cell(known, first) => {
                format!("{} earlier in the column has {}", quoted(first), known.description())
            }
        };
        Err(Fault::of_value(cell, &format!("has {}, but {against}", reading.description())))
    }

    /// How to read a cell that has two readings. `usual` is the first of them, and serves if nothing settles the
    /// column and `is_usual_safe`.
    pub fn choose(
        &self,
        cell: &str,
        usual: Reading,
        is_usual_safe: bool,
        context: &Context<'_>,
    ) -> Result<Option<Reading>, Fault> {
        context.survey(self)?;
        match self.0.get() {
            Some(Verdict::Option(known) | Verdict::Cell(known, _)) => Ok(Some(*known)),
            // This is the survey itself, which keeps no values.
            None => Ok(None),
            Some(Verdict::Open) if is_usual_safe => Ok(Some(usual)),
            Some(Verdict::Open) => Err(Fault::of_value(
                cell,
                &format!("can be read in two ways, and no other cell settles it; give {}", usual.options()),
            )),
        }
    }
}
