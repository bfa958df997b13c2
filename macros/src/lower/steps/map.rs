//! `map`, `try_map`, `flat_map` and `fill_null`: the steps that compute columns.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::Written;
use crate::lower::Lowering;
use crate::lower::closure::Called;
use crate::lower::relation::{Column, Relation};
use crate::syntax::{Cell, Closure, Declared, Header};
use crate::tokens::{Cursor, expression_text, is_punct, is_word, starts_with};

/// `name = value`, `name: Type = value` or `(a, b) = value`.
pub struct Assignment<'a> {
    pub targets: Vec<Declared>,
    pub is_tuple: bool,
    pub value: &'a [TokenTree],
}

fn has_equals(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| is_punct(token, '='))
}

/// How an argument fails to be `name = value`, and where.
fn slip(tokens: &[TokenTree]) -> Option<(&[TokenTree], String)> {
    let starts_another = |index: &usize| match &tokens[index - 1..] {
        [before, TokenTree::Ident(_), rest @ ..] if starts_with(rest, "=") => {
            has_equals(&tokens[..*index])
                && !matches!(before, TokenTree::Punct(_))
                && !["let", "mut", "ref"].iter().any(|word| is_word(before, word))
        }
        _ => false,
    };
    Some(match tokens {
        [TokenTree::Ident(_), rest @ ..] if starts_with(rest, "==") => {
            (&rest[..2], "a column is named with one `=`".into())
        }
        [TokenTree::Ident(_), rest @ ..]
            if starts_with(rest, ":") && (!has_equals(rest) || starts_with(&rest[1..], "|")) =>
        {
            (&rest[..1], "a column is named with `=`, not `:`".into())
        }
        [value @ .., keyword, TokenTree::Ident(name)] if is_word(keyword, "as") && !has_equals(value) => {
            (tokens, format!("the name goes first: `{name} = {}`", expression_text(value)))
        }
        _ if !has_equals(tokens) || Closure::parse(tokens).is_some() => {
            (tokens, "name the column before an `=`".into())
        }
        _ => {
            let next = (1..tokens.len()).find(starts_another)?;
            (&tokens[next..=next], "expected `,` before the next column".into())
        }
    })
}

impl<'a> Assignment<'a> {
    pub fn parse(lowering: &mut Lowering<'_>, step: &Written<'_>, tokens: &'a [TokenTree]) -> Option<Self> {
        if let Some((tokens, problem)) = slip(tokens) {
            return step.misused(lowering, tokens, &problem);
        }
        let mut cursor = Cursor::new(tokens, step.span);
        let tuple = cursor.group(Delimiter::Parenthesis);
        let targets = match tuple {
            Some(tuple) => Some(Header::parse(tuple, &mut lowering.errors)).filter(|header| !header.is_broken)?.columns,
            None => vec![Declared::parse(&mut cursor, &mut lowering.errors)?],
        };
        if targets.iter().any(|target| target.is_broken && !starts_with(cursor.rest, "=")) {
            return None;
        }
        if cursor.symbol("=").is_none() || cursor.is_empty() || targets.is_empty() {
            return step.misused(lowering, tokens, "expected a column's name, `=`, and its value");
        }
        Some(Self { is_tuple: targets.len() > 1, targets, value: cursor.rest })
    }

    /// All of a step's arguments, of which there is at least one.
    pub fn parse_all(lowering: &mut Lowering<'_>, step: &Written<'a>) -> Option<Vec<Self>> {
        if step.arguments.is_empty() {
            return step.misused(lowering, &[], "name at least one column");
        }
        // Arguments with no `=` at all are one misunderstanding, as in `.rename(old, new)`.
        if let [first, _, ..] = step.arguments
            && !step.arguments.iter().any(|tokens| has_equals(tokens))
        {
            return Self::parse(lowering, step, first).map(|only| vec![only]);
        }
        let all: Vec<_> = step.arguments.iter().map(|tokens| Self::parse(lowering, step, tokens)).collect();
        all.into_iter().collect()
    }

    /// The one column, where a tuple makes no sense.
    pub fn target(&self, lowering: &mut Lowering<'_>, step: &Written<'_>) -> Option<&Declared> {
        if self.is_tuple {
            lowering.errors.at(self.targets[1].ident.span(), format!("`{}` makes one column at a time", step.label));
            return None;
        }
        self.targets.first()
    }
}

pub fn map(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let is_fallible = step.name == "try_map";
    let input = relation.columns.clone();
    let mut functions = Vec::new();
    for assignment in Assignment::parse_all(lowering, step)? {
        let is_constant = !is_fallible && !assignment.is_tuple && Closure::parse(assignment.value).is_none();
        functions.push(if is_constant && lowering.columns_in(relation, assignment.value).is_none() {
            constant(lowering, relation, step, &assignment)
        } else if is_fallible {
            computed(lowering, relation, step, &assignment, |result, value, store| {
                let outcome = quote_spanned!(result.span()=> __pt::outcome(#result));
                let error = Ident::new("__error", result.span());
                let reason = quote_spanned!(result.span()=> __pt::reason(&#error));
                quote!(match #outcome {
                    ::core::result::Result::Ok(#value) => { #store }
                    ::core::result::Result::Err(#error) => { (&&__pt::OpenError(&#error)).settle(); __output.reject(#reason); }
                })
            })
        } else {
            computed(lowering, relation, step, &assignment, |result, value, store| quote!(let #value: _ = #result; #store))
        });
    }
    let site = step.site;
    lowering.advance(relation, quote!(map(#site, &[#(#functions),*])));
    relation.can_reject = is_fallible.then_some(input);
    Some(())
}

pub fn flat_map(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    for assignment in Assignment::parse_all(lowering, step)? {
        let function = computed(lowering, relation, step, &assignment, |result, value, store| {
            let items = quote_spanned!(result.span()=> __pt::items(#result));
            quote!(for #value in #items { #store __output.end_item(); })
        });
        lowering.advance(relation, quote!(flat_map(#function)));
    }
    Some(())
}

/// The `Function` for a closure. `unpack` is given the variable with its result, the pattern to bind to each value
/// in that, and the code which stores what the pattern binds.
fn computed(
    lowering: &mut Lowering<'_>,
    relation: &mut Relation,
    step: &Written<'_>,
    assignment: &Assignment<'_>,
    unpack: impl Fn(&Ident, &TokenStream, &TokenStream) -> TokenStream,
) -> TokenStream {
    let unknown = lowering.unknown();
    let Some(closure) = lowering.closure(relation, assignment.value, step.span, super::usage(step.name)) else {
        assignment
            .targets
            .iter()
            .for_each(|target| relation.place(Column { name: target.name.clone(), handle: unknown.clone() }));
        return quote!(#unknown);
    };
    let called = lowering.called(relation, &closure, 0, false);
    let span = closure.result_span();
    let (mut values, mut store, mut fields) = (Vec::new(), TokenStream::new(), Vec::new());
    for (index, target) in assignment.targets.iter().enumerate() {
        let value = lowering.fixed(&format!("__value{index}"), span);
        let stated = (!target.ty.is_empty()).then(|| lowering.stated(target));
        let (handle, code) = lowering.store(index, &value, &target.name, stated);
        store.extend(code);
        fields.push(lowering.declared_field(&handle, target));
        relation.place(Column { name: target.name.clone(), handle });
        values.push(value);
    }
    let pattern = if assignment.is_tuple { quote_spanned!(span=> (#(#values),*)) } else { quote!(#(#values)*) };
    let result = lowering.fixed("__result", span);
    let (Called { inputs, call, .. }, site, unpacked) = (&called, step.site, unpack(&result, &pattern, &store));
    // With `: _`, rustc does not ask the user to give our variable a type.
    let kernel = lowering.row_kernel(&called, &quote!(let #result: _ = #call; #unpacked));
    quote!(#kernel.function(#site, #inputs, &[#(#fields),*]))
}

fn constant(
    lowering: &mut Lowering<'_>,
    relation: &mut Relation,
    step: &Written<'_>,
    assignment: &Assignment<'_>,
) -> TokenStream {
    let mut cell = Cell::parse(assignment.value);
    lowering.check_bare_word(&mut cell);
    let (column, field) = lowering.declare(&assignment.targets[0], vec![&mut cell]);
    let site = step.site;
    let writer = lowering.writer(quote!(__pt::Writer::new(#site, &[#field])));
    let cell = lowering.cell(&writer, &column.handle, &cell);
    lowering.write_cell(&writer, &cell);
    relation.place(column);
    quote!(#writer.constant())
}

pub fn fill_null(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let site = step.site;
    let mut functions = Vec::new();
    for assignment in Assignment::parse_all(lowering, step)? {
        let target = assignment.target(lowering, step)?;
        if Closure::parse(assignment.value).is_some() || lowering.columns_in(relation, assignment.value).is_some() {
            let name = &target.name;
            lowering.errors.over(assignment.value, step.span, format!("`fill_null` takes one value for all rows; to compute it, write `.map({name} = |{name}, other| {name}.unwrap_or(other))`"));
            return None;
        }
        let Column { name, handle } = lowering.column(relation, &target.ident);
        let (handle, flow) = (lowering.bind("column", quote!(#handle.plain())), &relation.flow);
        lowering.check_stated(target, &handle, "the flow");
        let writer = lowering.writer(quote!(__pt::Writer::like(#site, &#flow, &[#name])));
        let cell = lowering.cell(&writer, &handle, &Cell::parse(assignment.value));
        lowering.write_cell(&writer, &cell);
        functions.push(quote!(#writer.fill_null()));
        relation.is_unknown |= relation.find(&name).is_none();
        relation.place(Column { name, handle });
    }
    lowering.advance(relation, quote!(map(#site, &[#(#functions),*])));
    Some(())
}
