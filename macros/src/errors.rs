//! The mistakes found in one expansion.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream, TokenTree};

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) {
        self.0.push(syn::Error::new(span, message));
    }

    /// Underlines all of `tokens`, or `otherwise` if there are none.
    pub fn over(&mut self, tokens: &[TokenTree], otherwise: Span, message: impl Display) {
        match tokens {
            [] => self.at(otherwise, message),
            _ => self.0.push(syn::Error::new_spanned(crate::tokens::stream(tokens), message)),
        }
    }

    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn each(&self) -> impl Iterator<Item = TokenStream> {
        self.0.iter().map(syn::Error::to_compile_error)
    }

    pub fn to_stream(&self) -> TokenStream {
        self.each().collect()
    }
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace('_', "");
    let name = plain(name);
    let distance = |candidate: &str| {
        let candidate = plain(candidate);
        let edits = strsim::osa_distance(&name, &candidate);
        let (shorter, longer) = (name.len().min(candidate.len()), name.len().max(candidate.len()));
        let is_end_of = |whole: &str, part: &str| whole.starts_with(part) || whole.ends_with(part);
        let is_part = shorter > 2 && (is_end_of(&candidate, &name) || is_end_of(&name, &candidate));
        (edits <= longer / 3 || is_part).then_some(edits)
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    scored.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// `; did you mean …?`, or nothing.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map_or(String::new(), |nearest| format!("; did you mean `{nearest}`?"))
}

/// `1 cell`, `2 cells`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// ``column `a` `` or ``columns `a`, `b` ``.
pub fn columns<S: AsRef<str>>(names: &[S]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    format!("column{} {}", if names.len() == 1 { "" } else { "s" }, quoted.join(", "))
}
