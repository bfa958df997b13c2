//! Reading token trees by hand. syn would take `("a")` for an expression and `f == […]` for a comparison, and would
//! give up on a closure that is half typed.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

/// How deep brackets may nest inside a macro.
pub const MAX_DEPTH: usize = 64;

/// The tokens of `stream`, without the invisible brackets that `macro_rules!` puts around a fragment. Where they
/// decide precedence they become parentheses, since rustc ignores those that a procedural macro hands back.
pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::new();
    let mut rest = stream.into_iter().peekable();
    while let Some(token) = rest.next() {
        let Some(fragment) = as_group(&token, Delimiter::None) else {
            tokens.push(token);
            continue;
        };
        let inner = inside(fragment);
        if has_operator(&inner) && is_operand(&tokens, rest.peek()) {
            let mut parentheses = Group::new(Delimiter::Parenthesis, inner.into_iter().collect());
            parentheses.set_span(Span::call_site().located_at(fragment.span()));
            tokens.push(parentheses.into());
        } else {
            tokens.extend(inner);
        }
    }
    tokens
}

/// Whether `tokens` are an expression that an operator beside it could split.
fn has_operator(tokens: &[TokenTree]) -> bool {
    let is_generic_type = tokens.last().is_some_and(|last| is_punct(last, '>'));
    let is_operator = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Punct(punct) => !".:'".contains(punct.as_char()) || starts_with(&tokens[index..], ".."),
        _ => ["as", "if", "match"].iter().any(|word| is_word(token, word)),
    };
    !is_generic_type && tokens.iter().enumerate().any(is_operator)
}

/// Whether what stands between `before` and `next` has an operator on either side.
fn is_operand(before: &[TokenTree], next: Option<&TokenTree>) -> bool {
    let follows_operator = match before {
        [.., TokenTree::Punct(first), last] if first.spacing() == Spacing::Joint && is_punct(last, '=') => true,
        [.., TokenTree::Punct(last)] => !",;:=".contains(last.as_char()),
        _ => false,
    };
    follows_operator
        || next.is_some_and(|next| match next {
            TokenTree::Punct(punct) => !",;".contains(punct.as_char()),
            TokenTree::Group(group) => matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket),
            _ => is_word(next, "as"),
        })
}

pub fn inside(group: &Group) -> Vec<TokenTree> {
    trees(group.stream())
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// An expression as one line, for a message.
pub fn expression_text(tokens: &[TokenTree]) -> String {
    stream(tokens).to_string().replace('\n', " ")
}

/// A type or a path as short text.
pub fn text(tokens: &[TokenTree]) -> String {
    [(" :: ", "::"), (" < ", "<"), (" >", ">"), (" ,", ","), ("& ", "&")]
        .iter()
        .fold(expression_text(tokens), |text, (loose, tight)| text.replace(loose, tight))
}

/// The first bracket that nests deeper than [`MAX_DEPTH`].
pub fn too_deep(tokens: &TokenStream) -> Option<Span> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_DEPTH => return Some(group.span_open()),
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    None
}

pub fn is_punct(token: &TokenTree, punct: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punct)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(found) if found == word)
}

pub fn as_group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// An identifier's text, without `r#`.
pub fn name_of(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map_or(name.clone(), str::to_owned)
}

/// `name` as an identifier, even if it is a keyword.
pub fn identifier(name: &str, span: Span) -> Ident {
    match name {
        "_" | "self" | "Self" | "super" | "crate" => Ident::new(&format!("{name}_"), span),
        _ => Ident::new_raw(name, span),
    }
}

/// Whether `tokens` start with the operator `symbol`, and not with a longer one such as `==` for `=`.
pub fn starts_with(tokens: &[TokenTree], symbol: &str) -> bool {
    let length = symbol.len();
    if tokens.len() < length || !symbol.chars().zip(tokens).all(|(punct, token)| is_punct(token, punct)) {
        return false;
    }
    let is_joint = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
    let longer = match symbol {
        "=" => "=>",
        ":" => ":",
        "." => ".",
        _ => "",
    };
    let runs_on = tokens.get(length).is_some_and(|next| longer.chars().any(|punct| is_punct(next, punct)));
    tokens[..length - 1].iter().all(is_joint) && !(runs_on && is_joint(&tokens[length - 1]))
}

/// Whether `item` is just `..`.
pub fn is_rest(item: &[TokenTree]) -> bool {
    item.len() == 2 && starts_with(item, "..")
}

/// Whether `rest` is at the `;` that ends a statement.
pub fn at_end(rest: &[TokenTree]) -> bool {
    is_punct(&rest[0], ';')
}

/// Whether `tokens` start with `name!(…)`.
pub fn is_macro_call(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(_), bang, TokenTree::Group(_), ..] if is_punct(bang, '!'))
}

/// How the items of a list are written, which decides whether a `<` hides the commas after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Items {
    Expressions,
    /// `name: Type`, perhaps followed by `= expression` or `in expression`.
    Declarations,
}

/// The items between commas. Those in a closure's parameters and in generic arguments do not count.
pub fn split(tokens: &[TokenTree], items: Items) -> Vec<&[TokenTree]> {
    let mut parts = Vec::new();
    let mut rest = tokens;
    while !rest.is_empty() {
        let start = if items == Items::Declarations { declaration_length(rest) } else { 0 };
        let end = start + expression_length(&rest[start..]);
        parts.push(&rest[..end]);
        rest = rest.get(end + 1..).unwrap_or(&[]);
    }
    parts
}

/// How many tokens make up a leading `name: Type`.
fn declaration_length(tokens: &[TokenTree]) -> usize {
    let mut cursor = Cursor::new(tokens, Span::call_site());
    cursor.attributes();
    cursor.word("mut");
    let is_named = cursor.ident().is_some() || cursor.group(Delimiter::Parenthesis).is_some();
    if is_named && cursor.symbol(":").is_some() {
        cursor.ty();
        return tokens.len() - cursor.rest.len();
    }
    0
}

/// The length of `<…>` at the start of `tokens`.
fn generics_length(tokens: &[TokenTree]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += usize::from(is_punct(token, '<'));
        depth -= usize::from(is_punct(token, '>') && !is_punct(&tokens[index - 1], '-'));
        if depth == 0 {
            return index + 1;
        }
    }
    1
}

fn expression_length(tokens: &[TokenTree]) -> usize {
    let mut index = 0;
    let mut wants_operand = true;
    while let Some(token) = tokens.get(index) {
        let rest = &tokens[index..];
        let length = match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ',' => break,
                '|' if wants_operand => {
                    rest[1..].iter().position(|token| is_punct(token, '|')).map_or(1, |end| end + 2)
                }
                '|' if starts_with(rest, "||") => 2,
                '<' if starts_with(rest, "<<") && !wants_operand => 2,
                '<' if wants_operand => generics_length(rest),
                '-' if starts_with(rest, "->") => {
                    let mut cursor = Cursor::new(&rest[2..], punct.span());
                    2 + cursor.ty().len()
                }
                _ => 1,
            },
            _ => 1,
        };
        wants_operand = match token {
            TokenTree::Punct(punct) => punct.as_char() != '?',
            _ => is_word(token, "move") || is_word(token, "return"),
        };
        index += length;
    }
    index.min(tokens.len())
}

pub struct Cursor<'a> {
    pub rest: &'a [TokenTree],
    /// The token before `rest`: the place to say that something is missing.
    pub last: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [TokenTree], before: Span) -> Self {
        Self { rest: tokens, last: before }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next token, or the last if there is none.
    pub fn span(&self) -> Span {
        self.rest.first().map_or(self.last, TokenTree::span)
    }

    pub fn take(&mut self, count: usize) -> &'a [TokenTree] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        self.last = match taken.last() {
            Some(TokenTree::Group(group)) => group.span_close(),
            Some(token) => token.span(),
            None => self.last,
        };
        taken
    }

    /// The tokens before the first place where `stop` holds for what is left.
    pub fn until(&mut self, stop: impl Fn(&[TokenTree]) -> bool) -> &'a [TokenTree] {
        self.take((0..self.rest.len()).find(|&index| stop(&self.rest[index..])).unwrap_or(self.rest.len()))
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.rest.first().is_some_and(|token| is_word(token, word))
    }

    pub fn word(&mut self, word: &str) -> Option<Span> {
        self.at_word(word).then(|| self.take(1)[0].span())
    }

    pub fn symbol(&mut self, symbol: &str) -> Option<Span> {
        starts_with(self.rest, symbol).then(|| self.take(symbol.len())[0].span())
    }

    pub fn ident(&mut self) -> Option<&'a Ident> {
        let Some(TokenTree::Ident(ident)) = self.rest.first() else { return None };
        self.take(1);
        Some(ident)
    }

    pub fn group(&mut self, delimiter: Delimiter) -> Option<&'a Group> {
        let group = as_group(self.rest.first()?, delimiter)?;
        self.take(1);
        Some(group)
    }

    /// `a`, `a::b` or `::a::b`; no tokens if there is none.
    pub fn path(&mut self) -> &'a [TokenTree] {
        let mut length = if starts_with(self.rest, "::") { 2 } else { 0 };
        let mut complete = 0;
        while let Some(TokenTree::Ident(_)) = self.rest.get(length) {
            complete = length + 1;
            if !starts_with(&self.rest[complete..], "::") {
                break;
            }
            length = complete + 2;
        }
        self.take(complete)
    }

    /// A type, which ends at `,`, `=`, `;`, `in` or braces.
    pub fn ty(&mut self) -> &'a [TokenTree] {
        let mut length = 0;
        while let Some(token) = self.rest.get(length) {
            let ends = [',', '=', ';'].iter().any(|&punct| is_punct(token, punct))
                || is_word(token, "in")
                || as_group(token, Delimiter::Brace).is_some();
            if ends {
                break;
            }
            length += if is_punct(token, '<') { generics_length(&self.rest[length..]) } else { 1 };
        }
        self.take(length)
    }

    /// The brackets of each `#[…]`.
    pub fn attributes(&mut self) -> Vec<Group> {
        let mut attributes = Vec::new();
        while let [hash, TokenTree::Group(group), ..] = self.rest
            && is_punct(hash, '#')
            && group.delimiter() == Delimiter::Bracket
        {
            attributes.push(group.clone());
            self.take(2);
        }
        attributes
    }
}

/// Whether an attribute's brackets start with `name`.
pub fn is_attribute(attribute: &Group, name: &str) -> bool {
    inside(attribute).first().is_some_and(|token| is_word(token, name))
}

/// Every name in `tokens` that may be a variable, in format strings too.
pub fn mentions(tokens: &[TokenTree], names: &mut Vec<String>) {
    for (index, token) in tokens.iter().enumerate() {
        let after = |back: usize, punct| index >= back && is_punct(&tokens[index - back], punct);
        match token {
            TokenTree::Ident(_) if (after(1, '.') && !after(2, '.')) || (after(1, ':') && after(2, ':')) => {}
            TokenTree::Ident(ident) => names.push(name_of(ident)),
            TokenTree::Group(group) => mentions(&inside(group), names),
            TokenTree::Literal(literal) => {
                for placeholder in literal.to_string().replace("{{", "").split('{').skip(1) {
                    let placeholder = placeholder.split('}').next().unwrap_or("");
                    let words = placeholder.split(|c: char| !c.is_alphanumeric() && c != '_');
                    names.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
}

pub fn mentioned(tokens: &[TokenTree]) -> Vec<String> {
    let mut names = Vec::new();
    mentions(tokens, &mut names);
    names
}
