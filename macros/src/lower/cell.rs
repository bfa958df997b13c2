//! Literals that take their type from where they go, and the user's own Rust.

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::{Lowering, Variable, located};
use crate::parameters::Parameter;
use crate::syntax::{Cell, duration_nanos};
use crate::tokens::{inside, is_punct, is_word, mentioned, name_of, stream};

/// The runtime's function for a literal, and its argument.
fn scalar(cell: &Cell) -> Option<(&'static str, TokenStream)> {
    Some(match cell {
        Cell::Null(_) => ("null", TokenStream::new()),
        Cell::Bool(token) => ("boolean", quote!(#token)),
        Cell::Integer(tokens) => ("integer", stream(tokens)),
        Cell::Fraction(digits, _) => ("fraction", quote!(#digits)),
        Cell::Text(token) => ("text", quote!(#token)),
        Cell::Bytes(token) => ("bytes", quote!(#token)),
        Cell::Duration(nanos, _) => ("duration", quote!(#nanos)),
        _ => return None,
    })
}

/// Whether an expression needs to be told its exact type, as `x.into()` and `&text` do.
fn needs_exact_type(tokens: &[TokenTree]) -> bool {
    let is_open = |token: &TokenTree| {
        ["into", "try_into", "parse", "collect", "default", "sum"].iter().any(|word| is_word(token, word))
    };
    let has_turbofish = |index: usize| tokens.get(index + 1).is_some_and(|next| is_punct(next, ':'));
    tokens.iter().enumerate().any(|(index, token)| is_open(token) && !has_turbofish(index))
        || is_punct(&tokens[0], '|')
        || is_word(&tokens[0], "move")
}

fn duration(nanos: i128, span: Span) -> TokenStream {
    // With the user's span, this path would be linted as needlessly long.
    let ty = quote!(__pt::TimeDelta);
    quote_spanned!(span=> __pt::duration_value::<#ty>(#nanos))
}

/// `tokens` with each literal such as `30s` made a `TimeDelta`.
fn with_durations(tokens: &[TokenTree]) -> Option<TokenStream> {
    let changed = |token: &TokenTree| match token {
        TokenTree::Literal(literal) => {
            let nanos = duration_nanos(&literal.to_string())?;
            Some(duration(nanos, literal.span()))
        }
        TokenTree::Group(group) => {
            let mut rebuilt = Group::new(group.delimiter(), with_durations(&inside(group))?);
            rebuilt.set_span(group.span());
            Some(quote!(#rebuilt))
        }
        _ => None,
    };
    let changes: Vec<_> = tokens.iter().map(changed).collect();
    changes
        .iter()
        .any(Option::is_some)
        .then(|| changes.into_iter().zip(tokens).map(|(new, old)| new.unwrap_or(quote!(#old))).collect())
}

impl Lowering<'_> {
    pub(super) fn variable(&mut self, name: &str) -> Option<&mut Variable> {
        self.values.iter_mut().rev().find(|variable| name_of(&variable.name) == name)
    }

    /// Rust that the user wrote.
    pub(super) fn rust(&mut self, tokens: &[TokenTree]) -> TokenStream {
        if self.values.iter().any(|variable| variable.listed.is_some()) {
            for name in mentioned(tokens) {
                self.variable(&name).into_iter().for_each(|variable| variable.is_read = true);
            }
        }
        with_durations(tokens).unwrap_or_else(|| stream(tokens))
    }

    /// The test parameter that is all of `cell`, if its values are literals and so can take their type from here.
    pub(super) fn literal_parameter(&mut self, cell: &Cell) -> Option<Parameter> {
        let parameter = self.variable(&name_of(cell.as_name()?))?.listed.clone()?;
        let is_literal = |value: &Cell| !matches!(value, Cell::Rust(_));
        (parameter.ty.is_empty() && parameter.values.iter().any(is_literal)).then_some(parameter)
    }

    /// The running combination's value of `parameter`, each lowered by `lower`.
    pub(super) fn by_case(
        &mut self,
        parameter: &Parameter,
        lower: &dyn Fn(&mut Self, &Cell) -> TokenStream,
    ) -> TokenStream {
        // Its values are written outside the body, and cannot see what is bound in it.
        let outer = std::mem::take(&mut self.values);
        let values: Vec<_> = parameter.values.iter().map(|value| lower(self, value)).collect();
        self.values = outer;
        let Some((last, others)) = values.split_last() else {
            return self.stand_in();
        };
        let (case, stride, count) = (&self.case, parameter.stride, values.len());
        let indices = (0..others.len()).map(Literal::usize_unsuffixed);
        quote!(match __pt::choice(#case, #stride, #count) { #(#indices => #others,)* _ => #last })
    }

    /// A cell of the column `handle`, for the table that `writer` is writing.
    pub(super) fn cell(&mut self, writer: &Ident, handle: &Ident, cell: &Cell) -> TokenStream {
        let span = cell.span();
        let column = located(handle, span);
        if let Some((function, token)) = scalar(cell) {
            let is_negative = matches!(cell, Cell::Integer(tokens) if tokens.len() > 1);
            let function = Ident::new(if is_negative { "negative" } else { function }, span);
            return quote_spanned!(span=> __pt::#function(#column, #token));
        }
        if let Some(parameter) = self.literal_parameter(cell) {
            return self.by_case(&parameter, &|this, value| this.cell(writer, handle, value));
        }
        if let Cell::Present(inner, _) = cell {
            return self.cell(writer, handle, inner);
        }
        let value = self.value(cell);
        quote!(#writer.computed(#column, #value))
    }

    /// A value of whatever type is needed where it stands. An expression of `T` serves for `Option<T>`.
    pub(super) fn value(&mut self, cell: &Cell) -> TokenStream {
        let span = cell.span();
        if let Some((function, token)) = scalar(cell) {
            let function = Ident::new(&format!("{function}_value"), span);
            return quote_spanned!(span=> __pt::#function(#token));
        }
        if let Some(parameter) = self.literal_parameter(cell) {
            return self.by_case(&parameter, &|this, value| this.value(value));
        }
        match cell {
            Cell::Present(inner, _) => {
                let inner = self.value(inner);
                quote_spanned!(span=> ::core::option::Option::Some(#inner))
            }
            Cell::List(items, _) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                quote_spanned!(span=> __pt::list([#(#items),*]))
            }
            Cell::Map(entries, _) => {
                let (keys, values): (Vec<_>, Vec<_>) =
                    entries.iter().map(|(key, value)| (self.value(key), self.value(value))).unzip();
                quote_spanned!(span=> __pt::map([#((#keys, #values)),*]))
            }
            Cell::Struct { .. } => {
                let value = self.plain(cell);
                quote_spanned!(span=> __pt::accept(#value))
            }
            Cell::Rust(tokens) if needs_exact_type(tokens) => self.expression(cell, tokens),
            Cell::Rust(tokens) => {
                let value = self.expression(cell, tokens);
                quote_spanned!(span=> __pt::accept(#value))
            }
            _ => {
                self.errors.at(span, "`_` matches anything, so it stands only for a whole cell of an expected table");
                self.is_partial = true;
                self.stand_in()
            }
        }
    }

    /// As [`Self::value`], but an expression is left as it is, so that Rust's own coercions apply.
    pub(super) fn argument(&mut self, cell: &Cell) -> TokenStream {
        match cell {
            Cell::Rust(tokens) if self.literal_parameter(cell).is_none() => self.expression(cell, tokens),
            _ => self.value(cell),
        }
    }

    /// A variable alone is cloned, so that it can stand in many cells.
    fn expression(&mut self, cell: &Cell, tokens: &[TokenTree]) -> TokenStream {
        let rust = self.rust(tokens);
        match cell.as_name() {
            Some(name) if self.variable(&name_of(name)).is_some() => quote_spanned!(name.span()=> __pt::copy(&#rust)),
            _ => rust,
        }
    }

    /// A value where nothing says its type, so its literals are Rust's.
    pub(super) fn plain(&mut self, cell: &Cell) -> TokenStream {
        match cell {
            Cell::Null(span) => quote_spanned!(*span=> ::core::option::Option::None),
            Cell::Bool(token) | Cell::Text(token) => quote!(#token),
            Cell::Bytes(token) => quote!(#token.as_slice()),
            Cell::Integer(tokens) | Cell::Fraction(_, tokens) => stream(tokens),
            Cell::Duration(nanos, span) => duration(*nanos, *span),
            Cell::Present(inner, span) => {
                let inner = self.plain(inner);
                quote_spanned!(*span=> ::core::option::Option::Some(#inner))
            }
            Cell::List(items, _) => {
                let items: Vec<_> = items.iter().map(|item| self.plain(item)).collect();
                quote!(::std::vec![#(#items),*])
            }
            Cell::Map(entries, _) => {
                let (keys, values): (Vec<_>, Vec<_>) =
                    entries.iter().map(|(key, value)| (self.plain(key), self.plain(value))).unzip();
                quote!(::std::collections::BTreeMap::from([#((#keys, #values)),*]))
            }
            Cell::Struct { path, fields, rest, span } => {
                let field = |(name, value): &(Ident, Cell)| {
                    let is_borrowed = matches!(value, Cell::Rust(tokens) if is_punct(&tokens[0], '&'));
                    let value = if is_borrowed { self.argument(value) } else { self.value(value) };
                    quote!(#name: #value,)
                };
                let mut fields: TokenStream = fields.iter().map(field).collect();
                fields.extend(self.rust(rest));
                let (path, mut braces) = (stream(path), Group::new(Delimiter::Brace, fields));
                braces.set_span(*span);
                quote!(#path #braces)
            }
            Cell::Rust(tokens) => self.expression(cell, tokens),
            Cell::Anything(_) => self.value(cell),
        }
    }

    /// The handle of the type that `cells` say their column has, if they do. Where only an expression can say, it is
    /// evaluated beforehand and replaced by its variable.
    pub(super) fn guess(&mut self, cells: Vec<&mut Cell>) -> Option<TokenStream> {
        let mut listed: Vec<Cell> = Vec::new();
        let mut present = Vec::new();
        let mut is_nullable = false;
        for cell in cells {
            match self.literal_parameter(cell) {
                Some(parameter) => listed.extend(parameter.values),
                None => present.push(cell),
            }
        }
        let mut cells = Vec::new();
        for mut cell in present.into_iter().chain(&mut listed) {
            is_nullable |= matches!(cell, Cell::Null(_) | Cell::Present(..));
            while let Cell::Present(inner, _) = cell {
                cell = inner;
            }
            if !matches!(cell, Cell::Null(_) | Cell::Anything(_)) {
                cells.push(cell);
            }
        }
        let handle = self.guess_present(cells)?;
        Some(if is_nullable { quote!(#handle.optional()) } else { handle })
    }

    fn guess_present(&mut self, mut cells: Vec<&mut Cell>) -> Option<TokenStream> {
        let of = |ty: TokenStream| Some(quote!(__pt::Col::<#ty>::new()));
        // The first cell decides, but an integer serves for a float or for any integer type, so it lets others speak.
        let is_number = |cell: &Cell| matches!(cell, Cell::Integer(_));
        let first = cells.iter().position(|cell| !matches!(cell, Cell::Rust(_))).unwrap_or(0);
        let deciding = match cells.get(first) {
            Some(cell) if is_number(cell) => (cells.iter().position(|cell| matches!(cell, Cell::Rust(_))))
                .or(cells.iter().position(|cell| matches!(cell, Cell::Fraction(..))))
                .unwrap_or(first),
            _ => first,
        };
        let has_fraction = cells.iter().any(|cell| matches!(cell, Cell::Fraction(..)));
        match &**cells.get(deciding)? {
            Cell::Rust(_) if has_fraction => of(quote!(::core::primitive::f64)),
            Cell::Bool(_) => of(quote!(::core::primitive::bool)),
            Cell::Integer(_) => of(quote!(::core::primitive::i64)),
            Cell::Fraction(..) => of(quote!(::core::primitive::f64)),
            Cell::Text(_) => of(quote!(::std::string::String)),
            Cell::Bytes(_) => of(quote!(__pt::Bytes)),
            Cell::Duration(..) => of(quote!(__pt::TimeDelta)),
            Cell::Struct { path, span, .. } => {
                let path = stream(path);
                Some(quote_spanned!(*span=> __pt::declare::<#path, _>()))
            }
            Cell::List(..) => {
                let items = cells
                    .into_iter()
                    .filter_map(|cell| if let Cell::List(items, _) = cell { Some(items) } else { None });
                let item = self.guess(items.flatten().collect())?;
                Some(quote!(#item.list()))
            }
            Cell::Map(..) => {
                let entries = cells
                    .into_iter()
                    .filter_map(|cell| if let Cell::Map(entries, _) = cell { Some(entries) } else { None });
                let (keys, values) = entries.flatten().map(|(key, value)| (key, value)).unzip();
                let (key, value) = (self.guess(keys)?, self.guess(values)?);
                Some(quote!(#key.map_to(#value)))
            }
            Cell::Rust(tokens) if needs_exact_type(tokens) => None,
            cell => {
                let (span, value) = (cell.span(), self.plain(cell));
                let value = located(&self.bind("cell", value), span);
                *cells[deciding] = Cell::Rust(vec![value.clone().into()]);
                (self.needs_traits, self.infers_a_type) = (true, true);
                let column = quote_spanned!(span=> __pt::column_of(&#value));
                Some(quote!({ (&&__pt::Number(&#value)).settle(); #column }))
            }
        }
    }
}
