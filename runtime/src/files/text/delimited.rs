//! Turns the records of a CSV or TSV file into rows.

use super::column::{Column, Context, holds_empty_text};
use super::fault::Fault;
use super::layout::{Layout, Place};
use super::source::Block;
use super::split::{Cell, Splitter};
use super::{Options, unpadded};
use crate::columns::Builder;
use crate::columns::print::count;

/// Adds the block's whole records to `builders`. Gives how many bytes and rows they were.
pub fn rows(
    block: Block<'_>,
    layout: &Layout,
    columns: &[Column],
    builders: &mut [Builder],
    context: &mut Context<'_>,
) -> Result<(usize, usize), Fault> {
    let options = context.options;
    // Trimming unasked would let a pipeline that forgets to trim pass its test.
    let trim = options.trim.unwrap_or(layout.is_padded);
    let mut record = Record { text: block.text, cells: Vec::new(), newline: layout.dialect.newline, trim, options };
    let (mut splitter, mut unescaped, mut rows) = (Splitter::new(block, layout.dialect), String::new(), 0);
    while splitter.next_record(&mut record.cells)? {
        let cells = &record.cells;
        if cells.iter().all(|cell| cell.is_blank(block.text)) {
            let is_empty_line = cells.len() == 1 && layout.width > 1;
            if is_empty_line || !layout.all_optional {
                continue;
            }
        }
        if cells.len() != layout.width {
            let unended = !block.text[..splitter.position].ends_with(char::from(layout.dialect.newline));
            return Err(splitter.at(cells[0].start, wrong_width(cells, layout, unended, block.text)));
        }
        for ((column, place), builder) in columns.iter().zip(&layout.places).zip(&mut *builders) {
            match place {
                Place::Cell(index) => record.push_cell(column, cells[*index], builder, &mut unescaped, context)?,
                Place::Fields(_) => record.push(column, place, builder, &mut unescaped, context)?,
            }
        }
        rows += 1;
    }
    Ok((splitter.position, rows))
}

fn wrong_width(cells: &[Cell], layout: &Layout, unended: bool, text: &str) -> Fault {
    let against = if layout.has_header { "the header has" } else { "the declared columns take" };
    let advice = if unended && cells.len() < layout.width {
        "; the file may be cut short"
    } else if !layout.dialect.quotes && cells.iter().any(|cell| cell.raw(text).starts_with('"')) {
        "; if quotes enclose cells here, give `quotes: true`"
    } else if layout.width == 1 {
        "; if it is all one cell, give another `separator`"
    } else {
        ""
    };
    Fault::new(format!("the row has {}, but {against} {}{advice}", count(cells.len(), "cell"), layout.width))
}

struct Record<'a> {
    text: &'a str,
    cells: Vec<Cell>,
    newline: u8,
    trim: bool,
    options: &'a Options,
}

impl Record<'_> {
    fn push(
        &self,
        column: &Column,
        place: &Place,
        builder: &mut Builder,
        unescaped: &mut String,
        context: &mut Context<'_>,
    ) -> Result<(), Fault> {
        match place {
            Place::Cell(index) => self.push_cell(column, self.cells[*index], builder, unescaped, context),
            Place::Fields(_) if column.ty.nullable && self.is_all_null(column, place) => {
                builder.push_null();
                Ok(())
            }
            Place::Fields(places) => {
                let mut fields = column.children.iter().zip(places).zip(builder.fields());
                fields.try_for_each(|((field, place), builder)| self.push(field, place, builder, unescaped, context))
            }
        }
    }

    #[inline(always)]
    fn push_cell(
        &self,
        column: &Column,
        cell: Cell,
        builder: &mut Builder,
        unescaped: &mut String,
        context: &mut Context<'_>,
    ) -> Result<(), Fault> {
        if column.ty.nullable && self.is_null(column, cell) {
            builder.push_null();
            return Ok(());
        }
        let text = cell.text(self.text, unescaped);
        let text = if self.trim && !cell.is_quoted() { unpadded(text) } else { text };
        column.push_text(text, builder, context).map_err(|fault| fault.after(&self.text[..cell.start], self.newline))
    }

    #[inline]
    fn is_null(&self, column: &Column, cell: Cell) -> bool {
        let (raw, is_text) = (cell.raw(self.text), holds_empty_text(&column.ty.kind));
        if is_text && cell.is_quoted() {
            return false;
        }
        let text = if self.trim || !is_text { unpadded(raw) } else { raw };
        text.is_empty() || self.options.null.as_deref() == Some(text)
    }

    fn is_all_null(&self, column: &Column, place: &Place) -> bool {
        match place {
            Place::Cell(index) => self.is_null(column, self.cells[*index]),
            Place::Fields(places) => {
                column.children.iter().zip(places).all(|(field, place)| self.is_all_null(field, place))
            }
        }
    }
}
