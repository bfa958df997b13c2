//! Column declarations: `#[schema(…)] name: Type`, and lists of them.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;

use crate::errors::Errors;
use crate::signature::Column;
use crate::tokens::{Cursor, Items, inside, is_attribute, is_punct, is_rest, name_of, split, starts_with, text};

/// What `#[schema(…)]` says of a column.
#[derive(Clone, Default, PartialEq)]
pub struct Encoding {
    pub rename: Option<String>,
    pub decimal: Option<(u8, u8)>,
    pub nanos: bool,
    /// The number of a field, or of a variant, in Thrift.
    pub id: Option<i32>,
}

impl Encoding {
    /// Takes in one item of a `#[schema(…)]`.
    pub fn parse_item(&mut self, item: &syn::meta::ParseNestedMeta<'_>) -> syn::Result<()> {
        if item.path.is_ident("rename") {
            let name: syn::LitStr = item.value()?.parse()?;
            if name.value().is_empty() {
                return Err(syn::Error::new(name.span(), "a column's name cannot be empty"));
            }
            self.rename = Some(name.value());
        } else if item.path.is_ident("decimal") {
            let usage =
                "write `decimal(digits, places)`, with 1 to 38 digits in all, of which `places` are the fraction";
            let numbers = || -> syn::Result<(u8, u8)> {
                let inner;
                syn::parenthesized!(inner in item.input);
                let (digits, _, places): (syn::LitInt, syn::Token![,], syn::LitInt) =
                    (inner.parse()?, inner.parse()?, inner.parse()?);
                Ok((digits.base10_parse()?, places.base10_parse()?))
            };
            let numbers = numbers().ok().filter(|&(digits, places)| (1..=38).contains(&digits) && places <= digits);
            self.decimal = Some(numbers.ok_or_else(|| item.error(usage))?);
        } else if item.path.is_ident("nanos") {
            self.nanos = true;
        } else if item.path.is_ident("id") {
            let id = item.value().and_then(|value| value.parse::<syn::LitInt>()?.base10_parse());
            self.id = Some(id.map_err(|_| item.error("write `id = 3`, with the number that Thrift has for this"))?);
        } else {
            let items = "`rename = \"…\"`, `decimal(digits, places)`, `nanos` and `id = number`";
            return Err(item.error(format!("`#[schema(…)]` takes {items}")));
        }
        Ok(())
    }

    pub fn parse(attributes: &[Group], errors: &mut Errors) -> Self {
        let mut encoding = Self::default();
        for attribute in attributes.iter().filter(|attribute| !is_attribute(attribute, "doc")) {
            match &inside(attribute)[..] {
                [_, TokenTree::Group(items)] if is_attribute(attribute, "schema") => {
                    let parsed = syn::meta::parser(|item| encoding.parse_item(&item)).parse2(items.stream());
                    parsed.unwrap_or_else(|error| errors.push(error));
                    encoding.check_field_id(items.span(), errors);
                }
                _ => errors.at(attribute.span(), "the only attribute of a column is `#[schema(…)]`"),
            }
        }
        encoding
    }

    /// Refuses, and drops, an id that only a variant can have.
    pub fn check_field_id(&mut self, span: Span, errors: &mut Errors) {
        if self.id.take_if(|id| i16::try_from(*id).is_err()).is_some() {
            errors.at(span, "the id of a field is a number from -32768 to 32767");
        }
    }

    /// The method calls that apply this to a `Field`.
    pub fn calls(&self) -> TokenStream {
        let rename = self.rename.iter();
        let decimal = self.decimal.map(|(digits, places)| quote!(.decimal(#digits, #places)));
        let nanos = self.nanos.then(|| quote!(.nanos()));
        let id = self.id.map(|id| id as i16).into_iter();
        quote!(#(.renamed(#rename))* #decimal #nanos #(.id(#id))*)
    }

    /// The runtime's functions that refuse a column whose type this cannot apply to.
    pub fn checks(&self, span: Span) -> Vec<Ident> {
        let checks = [(self.decimal.is_some(), "has_decimals"), (self.nanos, "has_times")];
        checks.into_iter().filter(|check| check.0).map(|(_, name)| Ident::new(name, span)).collect()
    }
}

/// A column's name, and perhaps its type.
#[derive(Clone)]
pub struct Declared {
    pub ident: Ident,
    pub name: String,
    /// No tokens, if it is left out.
    pub ty: Vec<TokenTree>,
    pub encoding: Encoding,
    /// Whether the type has a mistake that has been reported.
    pub is_broken: bool,
}

/// Refuses a type that newcomers write in place of a column type. A name that the user may have defined is left to rustc.
pub fn check_column_type(ty: &[TokenTree], errors: &mut Errors) {
    let written = text(ty);
    let (outer, inner) = written.strip_suffix('>').and_then(|open| open.split_once('<')).unwrap_or(("", &written));
    let meant = match outer {
        "" => meant_type(inner).map(String::from),
        "Option" | "Vec" => meant_type(inner).map(|inner| format!("{outer}<{inner}>")),
        _ => None,
    };
    if let Some(meant) = meant {
        errors.over(ty, Span::call_site(), format!("`{written}` is not a column type; write `{meant}`"));
    }
}

fn meant_type(ty: &str) -> Option<&'static str> {
    Some(match ty {
        "&str" | "&'static str" | "str" | "string" | "text" | "varchar" | "char" => "String",
        "usize" | "isize" | "int" | "integer" | "bigint" | "long" => "i64",
        "float" | "double" => "f64",
        "boolean" => "bool",
        "date" => "Date",
        "timestamp" | "datetime" => "Timestamp",
        "decimal" | "numeric" => "Decimal",
        "&[u8]" | "bytes" => "Bytes",
        _ => return None,
    })
}

impl Declared {
    pub fn untyped(ident: Ident) -> Self {
        Self { name: name_of(&ident), ident, ty: Vec::new(), encoding: Encoding::default(), is_broken: false }
    }

    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let encoding = Encoding::parse(&cursor.attributes(), errors);
        let mut declared = Self { encoding, ..Self::untyped(column_name(cursor, errors)?) };
        if let Some(colon) = cursor.symbol(":") {
            let before = errors.count();
            declared.ty = cursor.ty().to_vec();
            if is_type(&declared.ty) {
                check_column_type(&declared.ty, errors);
            } else {
                errors.over(&declared.ty, colon, "expected a type, as in `name: String`, and then a `,`");
            }
            declared.is_broken = errors.count() > before;
        }
        Some(declared)
    }

    pub fn column(&self) -> Column {
        Column { name: self.name.clone(), ty: text(&self.ty), encoding: self.encoding.clone() }
    }
}

fn is_type(tokens: &[TokenTree]) -> bool {
    // syn recurses on `<`, which the limit on brackets does not cover.
    matches!(tokens, [TokenTree::Ident(_)])
        || (tokens.len() <= 4 * crate::tokens::MAX_DEPTH
            && syn::parse2::<syn::Type>(crate::tokens::stream(tokens)).is_ok())
}

/// A column's name. One in quotes is a mistake, but is understood.
pub fn column_name(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Ident> {
    if !cursor.at_word("_")
        && let Some(ident) = cursor.ident()
    {
        return Some(ident.clone());
    }
    let span = cursor.span();
    let quoted = cursor.rest.first().and_then(|token| syn::parse2::<syn::LitStr>(token.clone().into()).ok());
    match quoted.and_then(|quoted| syn::parse_str::<Ident>(&quoted.value()).ok()) {
        Some(mut ident) => {
            errors.at(span, format!("a column's name has no quotes; write `{ident}`"));
            cursor.take(1);
            ident.set_span(span);
            Some(ident)
        }
        None => {
            errors.over(cursor.rest, span, not_a_name(cursor.rest));
            None
        }
    }
}

fn not_a_name(tokens: &[TokenTree]) -> &'static str {
    match tokens {
        [TokenTree::Group(_)] => "columns are listed with no brackets around them, as in `.select(a, b)`",
        [star] if is_punct(star, '*') => "there is no `*`: name each column, or leave this step out to keep them all",
        [bar, ..] if is_punct(bar, '|') => {
            "only the name of a column goes here, not a closure; compute a new column with `.map` first"
        }
        _ if starts_with(tokens, "...") => "write `..`, with two dots, for the other columns",
        _ => "expected the name of a column",
    }
}

/// A table's header, or the columns in a pipeline's signature.
#[derive(Clone)]
pub struct Header {
    pub span: Span,
    pub columns: Vec<Declared>,
    /// The `..` at its end.
    pub rest: Option<Span>,
    /// Whether a column could not be read, so that the list is not the one that was meant.
    pub is_broken: bool,
}

impl Header {
    pub fn parse(group: &Group, errors: &mut Errors) -> Self {
        let mut header = Self { span: group.span(), columns: Vec::new(), rest: None, is_broken: false };
        let tokens = inside(group);
        let items = split(&tokens, Items::Declarations);
        for (index, item) in items.iter().enumerate() {
            if is_rest(item) {
                header.rest = Some(item[0].span());
                if index + 1 < items.len() {
                    errors.over(item, group.span(), "`..` goes last");
                }
                continue;
            }
            let before = errors.count();
            let mut cursor = Cursor::new(item, group.span());
            let Some(column) = Declared::parse(&mut cursor, errors) else {
                header.is_broken = true;
                continue;
            };
            if !cursor.is_empty() && errors.count() == before {
                errors.at(
                    cursor.span(),
                    format!("expected `,` after the column `{}`; a type is written `{0}: Type`", column.name),
                );
            }
            header.is_broken |=
                !cursor.is_empty() || (column.is_broken && column.ty.iter().any(|token| is_punct(token, ':')));
            if header.columns.iter().any(|earlier| earlier.name == column.name) {
                errors
                    .at(column.ident.span(), format!("column `{}` is named twice; rename or remove one", column.name));
                header.is_broken = true;
            }
            header.columns.push(column);
        }
        header
    }
}
