//! The aggregates that `agg`, `pivot` and `over` take.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::errors::suggestion;
use crate::lower::Lowering;
use crate::lower::closure::Called;
use crate::lower::relation::{Column, Relation};
use crate::syntax::{Cell, Declared};
use crate::tokens::{Cursor, Items, inside, is_punct, is_word, mentions, split, stream, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    HaveRows,
    MayBeEmpty,
}

/// `name(arguments)`, perhaps with `.filter(condition)`.
pub struct Aggregate {
    pub name: Ident,
    pub arguments: Vec<TokenTree>,
    pub condition: Option<Vec<TokenTree>>,
}

/// Each aggregate of one column, and its `Reducer`.
const OF_A_COLUMN: [(&str, &str); 11] = [
    ("count", "Count"),
    ("count_distinct", "CountDistinct"),
    ("sum", "Sum"),
    ("mean", "Mean"),
    ("min", "Min"),
    ("max", "Max"),
    ("median", "Median"),
    ("stddev", "Stddev"),
    ("collect", "Collect"),
    ("first", "First"),
    ("last", "Last"),
];

/// What other tools call our aggregates.
const FOREIGN_NAMES: [(&str, &str); 6] = [
    ("mean", "avg average"),
    ("count", "len size n"),
    ("count_distinct", "n_unique nunique countDistinct approx_count_distinct"),
    ("stddev", "std stdev stddev_samp"),
    ("collect", "list array_agg collect_list implode"),
    ("fold", "reduce"),
];

impl Aggregate {
    pub fn parse(lowering: &mut Lowering<'_>, tokens: &[TokenTree], target: &Declared) -> Option<Self> {
        let mut cursor = Cursor::new(tokens, target.ident.span());
        let call = cursor.ident().zip(cursor.group(Delimiter::Parenthesis));
        let condition =
            cursor.symbol(".").and_then(|_| cursor.word("filter")).and_then(|_| cursor.group(Delimiter::Parenthesis));
        match call {
            Some((name, arguments)) if tokens.len() == if condition.is_some() { 5 } else { 2 } => {
                Some(Self { name: name.clone(), arguments: inside(arguments), condition: condition.map(inside) })
            }
            _ => {
                let message = "expected one aggregate, such as `count()`, `sum(price)` or `sum(price).filter(|paid| paid)`; compute with its result in a `.map` afterwards";
                lowering.errors.over(tokens, target.ident.span(), message);
                None
            }
        }
    }

    /// The handle of the result, and the `Measure`.
    pub fn lower(
        lowering: &mut Lowering<'_>,
        relation: &Relation,
        target: &Declared,
        tokens: &[TokenTree],
        groups: Groups,
    ) -> (Ident, TokenStream) {
        let lowered = Self::parse(lowering, tokens, target)
            .and_then(|aggregate| aggregate.measure(lowering, relation, target, groups));
        lowered.unwrap_or_else(|| {
            let unknown = lowering.unknown();
            (unknown.clone(), quote!(#unknown))
        })
    }

    pub fn site(&self, lowering: &mut Lowering<'_>) -> TokenStream {
        let arguments = if self.arguments.len() > 1 { "…".into() } else { text(&self.arguments) };
        lowering.site(self.name.span(), &format!("{}({arguments})", self.name))
    }

    pub fn measure(
        &self,
        lowering: &mut Lowering<'_>,
        relation: &Relation,
        target: &Declared,
        groups: Groups,
    ) -> Option<(Ident, TokenStream)> {
        let (function, span, name, site) = (self.name.to_string(), self.name.span(), &target.name, self.site(lowering));
        let integer = quote!(__pt::Col::<::core::primitive::i64>::new());
        let (handle, measure) = if function == "fold" {
            let (handle, function) = self.fold(lowering, relation, target, &site)?;
            (handle, quote!(__pt::Measure::fold(#name, #function)))
        } else if function == "count" && self.arguments.is_empty() {
            (lowering.bind("column", integer), quote!(__pt::Measure::count(#site, #name)))
        } else {
            let Some((_, reducer)) = OF_A_COLUMN.iter().find(|(known, _)| *known == function) else {
                lowering.errors.at(span, unknown_aggregate(&function));
                return None;
            };
            let Column { name: column, handle } = self.only_column(lowering, relation)?;
            let or_null = (groups == Groups::MayBeEmpty || self.condition.is_some()).then(|| quote!(.optional()));
            let result = match function.as_str() {
                "count" | "count_distinct" => integer,
                "collect" => quote!(#handle.plain().list()),
                "sum" => quote_spanned!(handle.span()=> __pt::sum(#handle) #or_null),
                "mean" | "median" => quote_spanned!(handle.span()=> __pt::average(#handle) #or_null),
                "stddev" => quote_spanned!(handle.span()=> __pt::stddev(#handle).optional()),
                _ => quote!(#handle #or_null),
            };
            let reducer = Ident::new(reducer, span);
            (lowering.bind("column", result), quote!(__pt::Measure::of(#site, #name, __pt::Reducer::#reducer, #column)))
        };
        if function != "fold" {
            lowering.check_stated(target, &handle, "its aggregate");
        }
        let condition = self.condition.as_ref().map(|condition| lowering.predicate(relation, condition, span, &site));
        let condition = condition.iter();
        Some((handle, quote!(#measure #(.when(#condition))*)))
    }

    fn only_column(&self, lowering: &mut Lowering<'_>, relation: &Relation) -> Option<Column> {
        let name = &self.name;
        let problem = match &split(&self.arguments, Items::Expressions)[..] {
            [[star]] if is_punct(star, '*') => "to count rows, write `count()`".into(),
            [[first, _, ..]] if is_word(first, "distinct") => {
                "to count different values, write `count_distinct(column)`".into()
            }
            [column] => return lowering.only_name(column, name.span()).map(|ident| lowering.column(relation, &ident)),
            _ => format!("`{name}` takes one column, as in `{name}(price)`"),
        };
        lowering.errors.over(&self.arguments, name.span(), problem);
        None
    }

    /// A `fold` or a `scan`: the handle of its result, and its `Function`.
    pub fn fold(
        &self,
        lowering: &mut Lowering<'_>,
        relation: &Relation,
        target: &Declared,
        site: &TokenStream,
    ) -> Option<(Ident, TokenStream)> {
        let (name, span) = (&self.name, self.name.span());
        let example = format!("{name}(0, |acc, x| acc + x)");
        let arguments = split(&self.arguments, Items::Expressions);
        let closure = match &arguments[..] {
            [[_, ..], closure] => lowering.closure(relation, closure, span, &example)?,
            _ => {
                lowering.errors.at(span, format!("`{name}` takes a first value and a closure, as in `{example}`"));
                return None;
            }
        };
        let Some(accumulator) = closure.parameters.first() else {
            lowering
                .errors
                .at(closure.span, format!("the closure's first parameter is the value so far, as in `{example}`"));
            return None;
        };
        let mut called = lowering.called(relation, &closure, 1, false);
        mentions(arguments[0], &mut called.mentions);
        let stated = (!target.ty.is_empty()).then(|| lowering.stated(target));
        let cell = Cell::parse(arguments[0]);
        let is_number = matches!(cell, Cell::Integer(_) | Cell::Fraction(..));
        let start = match (&stated, called.columns.first()) {
            (Some(handle), _) if !matches!(cell, Cell::Rust(_)) => {
                let value = lowering.value(&cell);
                quote!(__pt::typed(#handle, #value))
            }
            // So that `scan(0, |acc, x| acc + x)` totals decimals and floats too.
            (_, Some(Column { handle, .. })) if is_number && is_arithmetic(&closure.body, &closure.parameters) => {
                let value = lowering.value(&cell);
                quote!(__pt::typed(#handle, #value))
            }
            _ => {
                let value = lowering.plain(&cell);
                match cell {
                    Cell::Text(_) => quote!(::std::string::String::from(#value)),
                    // rustc calls no method on a number whose type is still open.
                    _ if is_number && calls_method_on(&closure.body, accumulator) => {
                        quote!({ let __start = #value; (&&__pt::Number(&__start)).settle(); __start })
                    }
                    _ => value,
                }
            }
        };
        let state = lowering.fixed("__state", closure.result_span());
        let (handle, store) = lowering.store(0, &state, &target.name, stated);
        let (each_row, each_group) = if name == "scan" { (Some(store), None) } else { (None, Some(store)) };
        let (Called { inputs, bindings, call, mentions, .. }, accumulator) = (&called, stream(accumulator));
        let code = quote! {
            while __output.next_group() {
                let mut #state = #start;
                while __output.advance() {
                    #bindings
                    let #accumulator = #state;
                    #state = #call;
                    #each_row
                }
                #each_group
            }
        };
        let (kernel, field) =
            (lowering.kernel(mentions, &called.hints, &code), lowering.declared_field(&handle, target));
        Some((handle, quote!(#kernel.function(#site, #inputs, &[#field]))))
    }
}

/// Whether `body` only combines the closure's `parameters`, so that they all have one type.
fn is_arithmetic(body: &[TokenTree], parameters: &[Vec<TokenTree>]) -> bool {
    body.iter().all(|token| match token {
        TokenTree::Group(group) => is_arithmetic(&inside(group), parameters),
        TokenTree::Punct(punct) => "+-*/.".contains(punct.as_char()),
        TokenTree::Ident(ident) => {
            ident == "max"
                || ident == "min"
                || parameters
                    .iter()
                    .any(|parameter| matches!(&parameter[..], [TokenTree::Ident(name)] if name == ident))
        }
        TokenTree::Literal(_) => false,
    })
}

fn calls_method_on(body: &[TokenTree], accumulator: &[TokenTree]) -> bool {
    let [.., TokenTree::Ident(name)] = accumulator else { return false };
    body.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Ident(ident) => ident == name && body.get(index + 1).is_some_and(|next| is_punct(next, '.')),
        TokenTree::Group(group) => {
            let is_receiver = body.get(index + 1).is_some_and(|next| is_punct(next, '.'));
            let inner = inside(group);
            calls_method_on(&inner, accumulator)
                || (is_receiver && inner.iter().any(|token| matches!(token, TokenTree::Ident(ident) if ident == name)))
        }
        _ => false,
    })
}

fn unknown_aggregate(name: &str) -> String {
    let names = || OF_A_COLUMN.iter().map(|(name, _)| *name).chain(["fold"]);
    match FOREIGN_NAMES.iter().find(|(_, theirs)| theirs.split(' ').any(|word| word.eq_ignore_ascii_case(name))) {
        Some((ours, _)) => format!("no aggregate `{name}`; write `{ours}`"),
        None if ["number", "lag", "lead", "scan"].contains(&name) => {
            format!("`{name}` gives a value for each row, so it goes in `.over(…)`")
        }
        None if ["row_number", "rank"].contains(&name) => {
            format!("no aggregate `{name}`; `number()` in `.over(…)` numbers the rows of each group")
        }
        None => format!(
            "no aggregate `{name}`{}\naggregates: {}",
            suggestion(name, names()),
            names().collect::<Vec<_>>().join(", ")
        ),
    }
}
