//! `file(path, option: value, …)`

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use crate::errors::{Errors, suggestion};
use crate::tokens::{Cursor, Items, inside, is_punct, split};

/// The runtime checks their values.
const OPTIONS: [&str; 11] =
    ["header", "format", "dates", "decimal", "separator", "encoding", "null", "quotes", "trim", "time_unit", "sparse"];

#[derive(Clone)]
pub struct File {
    pub span: Span,
    /// From `file` to its `)`.
    pub tokens: Vec<TokenTree>,
    /// An expression. It has no tokens after a mistake.
    pub path: Vec<TokenTree>,
    pub options: Vec<(String, String)>,
}

impl File {
    /// `None` if no `file(…)` starts here.
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let [TokenTree::Ident(name), TokenTree::Group(arguments), ..] = cursor.rest else { return None };
        if name != "file" || arguments.delimiter() != Delimiter::Parenthesis {
            return None;
        }
        let mut file =
            Self { span: name.span(), tokens: cursor.take(2).to_vec(), path: Vec::new(), options: Vec::new() };
        if let Err((span, problem)) = file.read(arguments) {
            errors.at(span, problem);
        }
        Some(file)
    }

    fn read(&mut self, arguments: &Group) -> Result<(), (Span, String)> {
        if !cfg!(feature = "files") {
            return Err((self.span, needs_feature("file(…)")));
        }
        let tokens = inside(arguments);
        let items = split(&tokens, Items::Expressions);
        let Some((path, options)) = items.split_first().filter(|(path, _)| !path.is_empty() && option(path).is_none())
        else {
            return Err((self.span, "`file` takes a path first, as in `file(\"data/visits.csv\")`".into()));
        };
        for item in options {
            let span = item.first().map_or(self.span, TokenTree::span);
            let Some((name, value)) = option(item) else {
                let usage = "an option is a name and one word or literal, as in `header: false` or `separator: ';'`";
                return Err((span, usage.into()));
            };
            if !OPTIONS.contains(&name.as_str()) {
                let nearest = suggestion(&name, OPTIONS);
                return Err((span, format!("`file` has no option `{name}`{nearest}\noptions: {}", OPTIONS.join(", "))));
            }
            if self.options.iter().any(|(earlier, _)| *earlier == name) {
                return Err((span, format!("the option `{name}` is given twice; remove one")));
            }
            self.options.push((name, value));
        }
        self.path = path.to_vec();
        Ok(())
    }
}

pub fn needs_feature(what: &str) -> String {
    format!("`{what}` needs the feature `files`; add `features = [\"files\"]` to pipeline-test in Cargo.toml")
}

/// The name in `name: value`, and the text that the value stands for.
fn option(item: &[TokenTree]) -> Option<(String, String)> {
    let [TokenTree::Ident(name), colon, value] = item else { return None };
    let value = match value {
        TokenTree::Ident(word) => word.to_string(),
        TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
            syn::Lit::Str(text) => text.value(),
            syn::Lit::Char(letter) => letter.value().into(),
            _ => literal.to_string(),
        },
        _ => return None,
    };
    is_punct(colon, ':').then(|| (name.to_string(), value))
}
