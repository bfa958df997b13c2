//! Turns the text of a cell into a value of its column's type.

use std::sync::Arc;

use super::convention::Convention;
use super::fault::Fault;
use super::{Options, durations, nested, numbers, times, unpadded};
use crate::columns::exchange::listed;
use crate::columns::exchange::names::{Names, loose};
use crate::columns::{Builder, EnumType, Field, Kind, Store, Type, Unfit};

/// A declared column, or something inside one.
#[derive(Clone)]
pub struct Column {
    /// Such as `geo.lat` or `tags[]`.
    pub path: String,
    pub ty: Type,
    /// As in [`Type::children`].
    pub children: Vec<Column>,
    /// Those of a struct's fields.
    pub names: Arc<Names>,
    pub convention: Arc<Convention>,
}

/// Reads the file from the top until a convention is settled.
pub type Survey<'a> = &'a dyn Fn(&Convention) -> Result<(), Unfit>;

/// What a cell needs to know of the reading that it is part of.
pub struct Context<'a> {
    pub options: &'a Options,
    /// Semicolons are what spreadsheets write where the comma is the decimal mark.
    pub has_semicolons: bool,
    /// Whether every earlier row of the file has been seen.
    pub from_the_top: bool,
    /// `None` within a survey.
    pub surveyor: Option<Survey<'a>>,
    /// Holds a number without its separators.
    pub scratch: String,
}

impl Context<'_> {
    pub fn survey(&self, convention: &Convention) -> Result<(), Fault> {
        match self.surveyor {
            Some(survey) if !convention.is_settled() => survey(convention).map_err(Fault::placed),
            _ => Ok(()),
        }
    }
}

/// Whether `""` is a value of this kind.
#[inline]
pub fn holds_empty_text(kind: &Kind) -> bool {
    match kind {
        Kind::String | Kind::Bytes => true,
        Kind::Enum(inner) => inner.variants.iter().any(|(_, name)| name.is_empty()),
        _ => false,
    }
}

impl Column {
    pub fn all(fields: &[Field], prefix: &str, options: &Options) -> Vec<Self> {
        fields.iter().map(|field| Self::new(format!("{prefix}{}", field.outside_name()), &field.ty, options)).collect()
    }

    fn new(path: String, ty: &Type, options: &Options) -> Self {
        let (children, fields) = match &ty.kind {
            Kind::List(item) | Kind::Map(item) => (vec![Self::new(format!("{path}[]"), item, options)], &[][..]),
            Kind::Struct(inner) => (Self::all(&inner.fields, &format!("{path}."), options), &inner.fields[..]),
            _ => (Vec::new(), &[][..]),
        };
        let is_dated = matches!(ty.kind, Kind::Date | Kind::Timestamp(_) | Kind::NaiveDateTime(_));
        let convention = Arc::new(Convention::new(if is_dated { options.dates } else { options.decimal }));
        if options.are_rows_apart {
            convention.close();
        }
        Self { path, ty: ty.clone(), children, names: Arc::new(Names::of(fields)), convention }
    }

    /// The fields of a struct, and otherwise none.
    pub fn fields(&self) -> &[Self] {
        if matches!(self.ty.kind, Kind::Struct(_)) { &self.children } else { &[] }
    }

    pub fn close_conventions(&self) {
        self.convention.close();
        self.children.iter().for_each(Self::close_conventions);
    }

    /// Adds the value that `text` spells, which is not null.
    #[inline(always)]
    pub fn push_text(&self, text: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
        match self.ty.kind {
            Kind::String => Ok(text.store(builder)?),
            _ => self.push_parsed(text, builder, context).map_err(|fault| fault.in_column(&self.path)),
        }
    }

    fn push_parsed(&self, padded: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
        let text = unpadded(padded);
        match &self.ty.kind {
            Kind::Bytes => Ok(store_bytes(padded, builder)?),
            Kind::Enum(inner) if let Some(variant) = variant(inner, padded) => Ok((variant as u32).store(builder)?),
            kind if text.is_empty() => {
                Err(Fault::new(format!("the cell is empty; fill it, or declare `Option<{kind}>`")))
            }
            Kind::Enum(inner) => {
                Err(self.refuse(text, &format!("it has {}", listed(inner.variants.iter().map(|(_, name)| *name)))))
            }
            Kind::Bool => Ok(boolean(text).ok_or_else(|| self.refuse(text, "write true or false"))?.store(builder)?),
            Kind::Date | Kind::Timestamp(_) | Kind::NaiveDateTime(_) => times::push(self, text, builder, context),
            Kind::TimeDelta(_) => durations::push(self, text, builder, context.options),
            Kind::List(_) | Kind::Map(_) | Kind::Struct(_) => nested::push_cell(self, text, builder, context),
            _ => numbers::push(self, text, builder, context),
        }
    }

    /// Says that `text` is no value of this column. `advice` may be empty.
    #[cold]
    pub fn refuse(&self, text: &str, advice: &str) -> Fault {
        const NULLS: [&str; 8] = ["na", "n/a", "#n/a", "null", "none", "nil", "-", "\\n"];
        let advice = match advice {
            _ if NULLS.iter().any(|null| text.eq_ignore_ascii_case(null)) => {
                let declare = if self.ty.nullable { "" } else { "declare an `Option` and " };
                format!("; if it means null, {declare}give `null: {text:?}`")
            }
            "" => String::new(),
            _ => format!("; {advice}"),
        };
        Fault::of_value(text, &format!("is not a value of `{}`{advice}", self.ty.kind))
    }

    /// Adds a decimal or a time that was spelled `text`.
    #[inline]
    pub fn push_scaled(&self, text: &str, (digits, places): (i128, u8), builder: &mut Builder) -> Result<(), Fault> {
        builder.push_scaled(digits, places).map_err(|cause| Fault::of_value(text, &format!("does not fit: {cause}")))
    }
}

fn boolean(text: &str) -> Option<bool> {
    const WORDS: [[&str; 2]; 6] = [["false", "true"], ["0", "1"], ["f", "t"], ["no", "yes"], ["n", "y"], ["off", "on"]];
    WORDS.as_flattened().iter().position(|word| text.eq_ignore_ascii_case(word)).map(|index| index % 2 == 1)
}

fn variant(inner: &EnumType, text: &str) -> Option<usize> {
    let names = || inner.variants.iter().map(|(_, name)| *name);
    names().position(|name| name == text).or_else(|| {
        let text = loose(text);
        let mut alike = names().enumerate().filter(|(_, name)| !text.is_empty() && loose(name) == text);
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}

/// Bytes are their text, in which `\xFF` stands for any one byte.
fn store_bytes(text: &str, builder: &mut Builder) -> Result<(), Unfit> {
    let mut rest = text.as_bytes();
    if !rest.contains(&b'\\') {
        return rest.store(builder);
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, after) = match rest {
            [b'\\', b'x', high, low, after @ ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high * 16 + low) as u8, after)
            }
            [byte, after @ ..] => (*byte, after),
            [] => return bytes[..].store(builder),
        };
        bytes.push(byte);
        rest = after;
    }
}
