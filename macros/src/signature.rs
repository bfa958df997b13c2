//! What one macro call tells another about a schema or a pipeline.
//!
//! Beside each such item stands a `macro_rules!` of the same name, so a `use` imports both. It adds the item's
//! signature, as one string, to a list and calls the next macro. Types travel apart, in the item itself.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::syntax::Encoding;
use crate::tokens::{is_word, name_of, stream};

#[derive(Clone)]
pub enum Signature {
    Schema(Vec<Column>),
    Pipeline(Pipeline),
    /// The item has a mistake, which has been reported.
    Broken,
}

#[derive(Clone)]
pub struct Pipeline {
    pub parameters: Vec<Parameter>,
    pub results: Vec<Output>,
    /// The doc comment, for the help of a program.
    pub doc: String,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// `None` for a plain value.
    pub columns: Option<Vec<Column>>,
}

#[derive(Clone)]
pub struct Output {
    pub columns: Vec<Column>,
    /// `..`
    pub passes: bool,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// Only for messages.
    pub ty: String,
    pub encoding: Encoding,
}

/// A sequence of strings, each after its length.
#[derive(Default)]
struct Writer(String);

impl Writer {
    fn put(&mut self, value: impl ToString) {
        let text = value.to_string();
        self.0 += &format!("{}:{text}", text.len());
    }

    fn columns(&mut self, columns: &[Column]) {
        self.put(columns.len());
        for Column { name, ty, encoding } in columns {
            let (precision, scale) = encoding.decimal.unwrap_or((0, 0));
            [name, ty, encoding.rename.as_deref().unwrap_or("")].iter().for_each(|text| self.put(text));
            [precision, scale, encoding.nanos.into()].iter().for_each(|number| self.put(number));
            self.put(encoding.id.map_or_else(String::new, |id| id.to_string()));
        }
    }
}

struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn get<T: std::str::FromStr>(&mut self) -> Option<T> {
        let (length, rest) = self.0.split_once(':')?;
        let (text, rest) = rest.split_at_checked(length.parse().ok()?)?;
        self.0 = rest;
        text.parse().ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.get::<usize>()?).map(|_| item(self)).collect()
    }

    fn columns(&mut self) -> Option<Vec<Column>> {
        self.list(|reader| {
            let (name, ty, rename) = (reader.get()?, reader.get()?, reader.get::<String>()?);
            let (precision, scale, nanos) = (reader.get::<u8>()?, reader.get()?, reader.get::<u8>()? == 1);
            let (decimal, id) = ((precision > 0).then_some((precision, scale)), reader.get::<String>()?.parse().ok());
            Some(Column {
                name,
                ty,
                encoding: Encoding { rename: Some(rename).filter(|r| !r.is_empty()), decimal, nanos, id },
            })
        })
    }
}

impl Signature {
    fn encode(&self) -> String {
        let mut writer = Writer::default();
        match self {
            Self::Broken => {}
            Self::Schema(columns) => {
                writer.put("schema");
                writer.columns(columns);
            }
            Self::Pipeline(Pipeline { parameters, results, doc }) => {
                writer.put("pipeline");
                writer.put(doc);
                writer.put(parameters.len());
                for parameter in parameters {
                    writer.put(&parameter.name);
                    writer.put(parameter.columns.is_some());
                    writer.columns(parameter.columns.as_deref().unwrap_or(&[]));
                }
                writer.put(results.len());
                for result in results {
                    writer.put(result.passes);
                    writer.columns(&result.columns);
                }
            }
        }
        writer.0
    }

    pub fn decode(text: &str) -> Self {
        let mut reader = Reader(text);
        let mut read = || match reader.get::<String>()?.as_str() {
            "schema" => reader.columns().map(Self::Schema),
            _ => {
                let doc = reader.get()?;
                let parameters = reader.list(|reader| {
                    let (name, is_table, columns) = (reader.get()?, reader.get::<bool>()?, reader.columns()?);
                    Some(Parameter { name, columns: is_table.then_some(columns) })
                })?;
                let results =
                    reader.list(|reader| Some(Output { passes: reader.get()?, columns: reader.columns()? }))?;
                Some(Self::Pipeline(Pipeline { parameters, results, doc }))
            }
        };
        read().unwrap_or(Self::Broken)
    }

    /// The macro that goes beside the item `name`.
    pub fn companion(&self, name: &Ident, visibility: &[TokenTree], conditions: &TokenStream) -> TokenStream {
        let encoded = self.encode();
        let is_public = matches!(visibility, [word] if is_word(word, "pub"));
        // An exported macro lands in the crate's root, whatever module it is in, so its name must be unique there.
        // A user's macro can write one name, at one place, into several modules; only the call's span tells those apart.
        let mut hasher = DefaultHasher::new();
        let (start, call) = (name.span().start(), is_public.then(|| format!("{:?}", Span::call_site())));
        (name.span().file(), start.line, start.column, call, &encoded).hash(&mut hasher);
        let hidden = Ident::new(&format!("__{}_{:x}", name_of(name), hasher.finish()), Span::call_site());
        let export = is_public.then(|| quote!(#[macro_export]));
        let visibility = stream(visibility);
        quote! {
            #conditions
            #[doc(hidden)]
            #[allow(non_local_definitions)]
            #export
            macro_rules! #hidden {
                ({ $($next:tt)* } $($rest:tt)*) => { $($next)*! { $($rest)* #encoded } };
            }
            #conditions
            #[doc(hidden)]
            #[allow(unused_imports)]
            #visibility use #hidden as #name;
        }
    }
}
