//! A test's parameters, and the name of the `#[test]` for each combination.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Group, Ident, TokenTree};

use crate::errors::{Errors, count};
use crate::syntax::{Cell, any_arguments};
use crate::tokens::{Cursor, Items, as_group, inside, name_of, split, stream};

const MAX_COMBINATIONS: usize = 4096;

#[derive(Clone)]
pub struct Parameter {
    pub name: Ident,
    /// No tokens, if it is left out.
    pub ty: Vec<TokenTree>,
    /// None, after a mistake.
    pub values: Vec<Cell>,
    /// What is in the parentheses of `in any(…)`, which it has in place of `values`.
    pub generated: Option<Vec<TokenTree>>,
    /// Combination `n` has the value `n / stride % values.len()`.
    pub stride: usize,
    labels: Vec<String>,
}

#[derive(Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    combinations: usize,
}

impl Parameters {
    pub fn parse(group: Option<&Group>, errors: &mut Errors) -> Self {
        let Some(group) = group else { return Self { list: Vec::new(), combinations: 1 } };
        let before = errors.count();
        let tokens = inside(group);
        let mut axes: Vec<_> =
            split(&tokens, Items::Declarations).into_iter().map(|item| axis(item, group, errors)).collect();
        let mut combinations = 1_usize;
        for axis in axes.iter_mut().rev() {
            axis.iter_mut().for_each(|parameter| parameter.stride = combinations);
            combinations =
                combinations.saturating_mul(axis.first().map_or(1, |parameter| parameter.values.len().max(1)));
        }
        if combinations > MAX_COMBINATIONS {
            errors.at(group.span(), format!("these parameters make more than {MAX_COMBINATIONS} tests; list fewer values, or vary some together with `(a, b) in […]`"));
        }
        let mut list: Vec<Parameter> = axes.into_iter().flatten().collect();
        for (index, parameter) in list.iter().enumerate() {
            if list[..index].iter().any(|earlier| earlier.name == parameter.name) {
                errors.at(parameter.name.span(), format!("parameter `{}` is named twice", parameter.name));
            }
        }
        if errors.count() > before {
            list.iter_mut().for_each(|parameter| parameter.values.clear());
            combinations = 0;
        }
        Self { list, combinations }
    }

    /// Those that make a `#[test]` for each value.
    pub fn listed(&self) -> impl Iterator<Item = &Parameter> {
        self.list.iter().filter(|parameter| parameter.generated.is_none())
    }

    /// A distinct function name for each combination, made of its values.
    pub fn names(&self) -> Vec<String> {
        let mut taken = HashSet::new();
        let name = |case: usize| {
            let part = |parameter: &Parameter| {
                let label = &parameter.labels[case / parameter.stride % parameter.labels.len()];
                format!("{}_{label}", name_of(&parameter.name).trim_matches('_').to_lowercase())
            };
            let mut name = self.listed().map(part).collect::<Vec<_>>().join("_");
            while !taken.insert(name.clone()) {
                name = format!("{name}_case_{}", case + 1);
            }
            name
        };
        (0..self.combinations).map(name).collect()
    }
}

/// `name in […]`, or `(a, b) in [(…), …]`: parameters that vary together.
fn axis(item: &[TokenTree], group: &Group, errors: &mut Errors) -> Vec<Parameter> {
    const USAGE: &str =
        "a parameter is `name in [1, 2]`, `name in any(1..90)`, or `(a, b) in [(1, 2), (3, 4)]` to vary two together";
    let mut cursor = Cursor::new(item, group.span());
    let tuple = cursor.group(Delimiter::Parenthesis).map(inside);
    let declarations = match &tuple {
        Some(tuple) => split(tuple, Items::Declarations),
        None => vec![cursor.until(|rest| crate::tokens::is_word(&rest[0], "in"))],
    };
    let declare = |tokens: &[TokenTree]| {
        let mut cursor = Cursor::new(tokens, group.span());
        let name = cursor.ident()?.clone();
        let ty = if cursor.symbol(":").is_some() { cursor.ty().to_vec() } else { Vec::new() };
        Some(Parameter { name, ty, values: Vec::new(), generated: None, stride: 1, labels: Vec::new() })
    };
    let mut parameters: Vec<_> = declarations.iter().filter_map(|tokens| declare(tokens)).collect();
    let list = cursor.word("in").and_then(|_| cursor.group(Delimiter::Bracket));
    if let ([parameter], Some(arguments), 2) = (&mut parameters[..], any_arguments(cursor.rest), cursor.rest.len()) {
        parameter.generated = Some(inside(arguments));
        return parameters;
    }
    let Some(list) =
        list.filter(|_| cursor.is_empty() && !parameters.is_empty() && parameters.len() == declarations.len())
    else {
        errors.over(item, group.span(), USAGE);
        return parameters;
    };
    let tokens = inside(list);
    if tokens.is_empty() {
        errors.at(list.span(), "with no values, the test would never run");
    }
    for value in split(&tokens, Items::Expressions) {
        let parts = value.first().and_then(|first| as_group(first, Delimiter::Parenthesis)).map(inside);
        let parts = match &parts {
            Some(parts) if tuple.is_some() && value.len() == 1 => split(parts, Items::Expressions),
            _ => vec![value],
        };
        if parts.len() != parameters.len() || parts.iter().any(|part| part.is_empty()) {
            errors.over(
                value,
                list.span(),
                format!("expected {}, one for each name before `in`", count(parameters.len(), "value")),
            );
            continue;
        }
        for (parameter, part) in parameters.iter_mut().zip(parts) {
            let value = Cell::parse(part);
            let is_number = |cell: &Cell| matches!(cell, Cell::Integer(_) | Cell::Fraction(..));
            let clashes = |a: &Cell, b: &Cell| is_number(a) && matches!(b, Cell::Text(_));
            if parameter.values.first().is_some_and(|first| clashes(first, &value) || clashes(&value, first)) {
                errors.over(
                    part,
                    list.span(),
                    format!("the values of `{}` have one type, but these mix text and numbers", parameter.name),
                );
            }
            parameter.values.push(value);
            parameter.labels.push(label(part));
        }
    }
    parameters
}

fn label(value: &[TokenTree]) -> String {
    let text = stream(value).to_string().to_lowercase();
    let text = text.strip_prefix('-').map_or(text.clone(), |magnitude| format!("minus {magnitude}"));
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let label: String = words.join("_").chars().take(40).collect();
    match label.trim_end_matches('_') {
        "" if text.chars().all(|c| "\"[]{} ".contains(c)) => "empty".into(),
        "" => "text".into(),
        label => label.into(),
    }
}
