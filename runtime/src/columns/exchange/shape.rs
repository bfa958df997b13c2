//! Compares an Arrow schema with the declared columns, before any value is read.

use arrow_schema::{DataType, Fields};

use super::outward::outside_type;
use super::{Extra, excerpt, listed, quoted};
use crate::columns::{Field, Kind, Type, Unfit};

/// Where each of `declared` stands among `found`. The error has a line for each mismatch.
pub(super) fn positions(declared: &[Field], found: &Fields, extra: Extra) -> Result<Vec<usize>, Unfit> {
    compare(declared, found, Rules { extra, named: |_, _| Ok(Vec::new()), converts: |_, _| false })
}

/// Where each declared column stands among the found names. With no entry, a name is looked for letter for letter.
type Named = fn(&[Field], &[&str]) -> Result<Vec<Option<usize>>, String>;

/// How closely what is found must agree with what is declared.
pub(super) struct Rules {
    pub extra: Extra,
    pub named: Named,
    /// Whether values of another type may serve.
    pub converts: fn(&Kind, &DataType) -> bool,
}

pub(super) fn compare(declared: &[Field], found: &Fields, rules: Rules) -> Result<Vec<usize>, Unfit> {
    let mut comparison = Comparison { rules, mismatches: Vec::new() };
    let positions = comparison.fields(declared, found, "", false);
    if comparison.mismatches.is_empty() { Ok(positions) } else { Err(Unfit(comparison.mismatches.join("\n"))) }
}

struct Comparison {
    rules: Rules,
    mismatches: Vec<String>,
}

impl Comparison {
    /// `prefix` is the path of the struct that has these fields. They are `avoidable` if a row can do without them,
    /// by a null or an empty list further out.
    fn fields(&mut self, declared: &[Field], found: &Fields, prefix: &str, avoidable: bool) -> Vec<usize> {
        let names = || found.iter().map(|field| field.name().as_str());
        let undeclared = || names().filter(|name| declared.iter().all(|field| field.outside_name() != *name));
        let found_names: Vec<_> = names().collect();
        let mut positions = Vec::with_capacity(declared.len());
        let named = match (self.rules.named)(declared, &found_names) {
            Ok(named) => named,
            Err(doubt) => {
                self.mismatches.push(doubt);
                return positions;
            }
        };
        for (index, field) in declared.iter().enumerate() {
            let name = field.outside_name();
            let path = format!("{prefix}{name}");
            let mut exact = (0..found.len()).filter(|&position| found_names[position] == name);
            match named.get(index).map_or_else(|| (exact.next(), exact.count()), |&position| (position, 0)) {
                (Some(position), 0) => {
                    self.column(&field.ty, found[position].data_type(), &path, avoidable);
                    positions.push(position);
                }
                (Some(_), more) => self.report(&path, &format!("appears {} times; give each its own name", more + 1)),
                (None, _) => {
                    let hint = nearest(name, undeclared()).map(|near| format!("; did you mean {}?", quoted(near)));
                    self.report(&path, &format!("is missing (found {}){}", listed(names()), hint.unwrap_or_default()));
                }
            }
        }
        if self.rules.extra == Extra::Refuse && positions.len() < found.len() {
            for name in undeclared() {
                self.report(&format!("{prefix}{name}"), "is not declared; drop it, or declare it");
            }
        }
        positions
    }

    fn column(&mut self, declared: &Type, found: &DataType, path: &str, avoidable: bool) {
        let avoidable = avoidable || declared.nullable;
        match (&declared.kind, decoded(found)) {
            (_, DataType::Null) if avoidable => {}
            (Kind::Struct(inner), DataType::Struct(found)) => {
                self.fields(&inner.fields, found, &format!("{path}."), avoidable);
            }
            (Kind::List(item), list) if let Some(found) = item_type(list) => {
                self.column(item, found, &format!("{path}[]"), true);
            }
            (Kind::Map(entry), list)
                if let Some(found) = item_type(list)
                    && matches!(decoded(found), DataType::Struct(_) | DataType::Null) =>
            {
                self.column(entry, found, &format!("{path}[]"), true);
            }
            // Engines give a Map's key and value various names, so only their order counts.
            (Kind::Map(entry), DataType::Map(entries, _))
                if let DataType::Struct(parts) = entries.data_type()
                    && parts.len() == 2 =>
            {
                for ((part, found), name) in entry.children().into_iter().zip(parts).zip(["key", "value"]) {
                    self.column(part, found.data_type(), &format!("{path}[].{name}"), true);
                }
            }
            (kind, plain) if is_encoding_of(kind, plain) || (self.rules.converts)(kind, plain) => {}
            (kind, plain) => {
                let (found, advice) = (excerpt(&found.to_string()), advice(kind, plain));
                self.report(path, &format!("is {found}, but `{declared}` is declared; {advice}"));
            }
        }
    }

    fn report(&mut self, path: &str, mismatch: &str) {
        self.mismatches.push(format!("column {} {mismatch}", quoted(path)));
    }
}

/// The type of the values, under any dictionaries and runs.
fn decoded(found: &DataType) -> &DataType {
    match found {
        DataType::Dictionary(_, values) => decoded(values),
        DataType::RunEndEncoded(_, values) => decoded(values.data_type()),
        plain => plain,
    }
}

fn item_type(list: &DataType) -> Option<&DataType> {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView};
    match list {
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) => {
            Some(item.data_type())
        }
        _ => None,
    }
}

/// Whether `found` holds values of `kind`, for the kinds that have no children.
pub(super) fn is_encoding_of(kind: &Kind, found: &DataType) -> bool {
    use DataType as Arrow;
    // To Arrow, an empty zone is no zone.
    let zoned = matches!(found, Arrow::Timestamp(_, Some(zone)) if !zone.is_empty());
    match kind {
        Kind::String | Kind::Enum(_) => matches!(found, Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View),
        Kind::Bytes => {
            matches!(found, Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_))
        }
        Kind::Decimal { .. } => {
            matches!(found, Arrow::Decimal32(..) | Arrow::Decimal64(..) | Arrow::Decimal128(..) | Arrow::Decimal256(..))
        }
        Kind::Date => matches!(found, Arrow::Date32 | Arrow::Date64),
        Kind::Timestamp(_) => zoned,
        Kind::NaiveDateTime(_) => matches!(found, Arrow::Timestamp(..)) && !zoned,
        Kind::TimeDelta(_) => matches!(found, Arrow::Duration(_)),
        Kind::List(_) | Kind::Map(_) | Kind::Struct(_) => false,
        plain => *found == plain.storage(),
    }
}

fn advice(declared: &Kind, found: &DataType) -> String {
    match (declared, found) {
        (_, DataType::Null) => format!("it holds only nulls, so declare `Option<{declared}>`"),
        (Kind::Timestamp(_), DataType::Timestamp(..)) => "give it a time zone, or declare `NaiveDateTime`".into(),
        (Kind::NaiveDateTime(_), DataType::Timestamp(..)) => "remove its time zone, or declare `Timestamp`".into(),
        _ => format!("cast it to {}, or declare the type that it has", excerpt(&outside_type(declared).to_string())),
    }
}

/// The one of `candidates` that is most like `name`, if any is much like it.
fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = candidates.map(|other| (strsim::normalized_damerau_levenshtein(&name, &other.to_lowercase()), other));
    scored.filter(|(likeness, _)| *likeness >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}
