//! Valid programs, mutated at random: the macros never panic or hang, and never use a stand-in without an error.

use std::sync::LazyLock;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::{Compiler, errors, leaves};
use crate::tokens::{is_word, stream};

const SCHEMAS: [&str; 2] = [
    r#"#[serde(rename_all = "camelCase")] pub struct Order {
        id: i32, #[schema(decimal(12, 2), rename = "Price")] price: Decimal, #[schema(nanos)] at: Option<Timestamp>,
    }"#,
    r#"enum Device { Phone, #[schema(rename = "pc")] Desktop }"#,
];

const PIPELINES: [&str; 3] = [
    "pub fn parse(lines: { text: String }) -> ({ n: i64, .. }, { reason: String, .. }) {
        lines.try_map(n = |text| text.parse::<i64>()).trap()
    }",
    "#[inline] fn dearest(orders: Table<Order>, n: usize) -> Table<Order> {
        flow sorted = orders.sort_by(desc(price), id);
        sorted.limit(n)
    }",
    "fn named(orders: Table<Order>, users: { user: i32, name: Option<String> }) -> { name: Option<String> } {
        let most: usize = 3;
        orders.pipe(dearest, most).left_join(users, id == user, |id| id > 0).select(name)
    }",
];

const TESTS: [&str; 6] = [
    r#"#[cases(9)] test generated(days in any(1..90)) {
        given users = any(user: i32, name in ["a", null]).unique(user).rows(0..=5);
        given orders: Order = any(id in users.user, price in 1.5..);
        expect named(orders, users).inspect() == users.select(name);
    }"#,
    r#"given t = [(geo, tags: Vec<String>, counts, wait), (Geo { lat: 1.5 }, ["a"], {"k": Some(-1)}, 90s)];
    test cells { expect t.drop(geo).rename(w = wait) == [(w, tags, ..), (_, [])] in order within (w: 0.1); }"#,
    r#"#[keep_order] test calls(n in [1, 2.5], (id, name) in [(1, "a"), (2, null)]) {
        given orders: Order = [(id), (id)] with (price = n, ..);
        expect named(orders, [(user, name), (1, name)]) contains [(name, ..), (name)];
        expect dearest([], 1) == rows([order()]);
        flow (good, bad) = parse([(text), ("1")]);
        expect good.union(good) satisfies |rows| rows.len() == 2;
        expect bad fails "no";
    }"#,
    r#"test row_steps {
        let least = 1;
        given t = [(text, n), ("1 2", 1), ("3", null)];
        expect t.flat_map(word = |text| text.split(' ')).map((a, b) = |word| (word, 1), c: i32 = 7).fill_null(n = 0)
            .assert(|n| n > least, "large").filter(|b| -> bool { b > 0 }).select(a, n).distinct(a).unique(n);
    }"#,
    r#"test groups {
        given t = [(k, c, n), ("a", "us", 1)];
        expect t.group_by(k).sort_by(n).over(i = number(), l = lag(n, 2), s = scan(0, |acc, n| acc + n)).all(|i| i > 0);
        expect t.group_by(k).agg(m = mean(n).filter(|c| c == "us"), f = fold("", |acc, c| acc + c)) succeeds;
        expect t.group_by(k).pivot(c in [us, uk = "GB", ..], sum(n)).unpivot([us, uk], into (c, n)) == t;
    }"#,
    "test joins {
        given a: Order = rows(orders());
        expect a.select(id).full_join([(id, x), (1, true)], id).cross_join([(y), (b\"r\")]).anti_join(a, id) == [];
    }",
];

/// Tokens that the programs lack, and that parsers tend to trip over.
const STRANGERS: &str = r##"() [] {} _ self Self super crate r#fn é 'a 'b' 0xf 1e999 99999999999999999999999999999999999999999d
    "" "r#x" " x" "{" c"x" ; # $ ? < > :: -> => ... | & ! mut move let use test fn extern null"##;

fn parse(text: &str) -> TokenStream {
    text.parse().unwrap()
}

/// Each token and each bracketed group, at any depth.
fn subtrees(tokens: TokenStream) -> Vec<TokenTree> {
    let with_inner = |token: TokenTree| match &token {
        TokenTree::Group(group) => [subtrees(group.stream()), vec![token.clone()]].concat(),
        _ => vec![token],
    };
    tokens.into_iter().flat_map(with_inner).collect()
}

fn programs() -> Vec<&'static str> {
    [&SCHEMAS[..], &PIPELINES, &TESTS].concat()
}

static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let tokens = subtrees(parse(&format!("{} {STRANGERS} {STRANGERS}", programs().join(" "))));
    tokens.iter().map(TokenTree::to_string).filter(|word| word != "'").collect()
});

#[derive(Clone, Debug)]
enum Change {
    Remove(usize),
    Insert(Index),
    Replace(Index),
    SwapWithNext,
    Wrap(Delimiter),
    Unwrap,
}

fn change() -> impl Strategy<Value = Change> {
    let delimiters = vec![Delimiter::Parenthesis, Delimiter::Bracket, Delimiter::Brace, Delimiter::None];
    prop_oneof![
        prop_oneof![Just(1), 2..6_usize, Just(usize::MAX)].prop_map(Change::Remove),
        any::<Index>().prop_map(Change::Insert),
        any::<Index>().prop_map(Change::Replace),
        Just(Change::SwapWithNext),
        prop::sample::select(delimiters).prop_map(Change::Wrap),
        Just(Change::Unwrap),
    ]
}

/// Makes `change` at the subtree that `countdown` reaches zero on.
fn mutate(tokens: TokenStream, countdown: &mut isize, change: &Change) -> TokenStream {
    let (mut tokens, mut chosen): (Vec<_>, _) = (tokens.into_iter().collect(), None);
    for (index, token) in tokens.iter_mut().enumerate() {
        if let TokenTree::Group(group) = token {
            *token = Group::new(group.delimiter(), mutate(group.stream(), countdown, change)).into();
        }
        chosen = chosen.or((*countdown == 0).then_some(index));
        *countdown -= 1;
    }
    let Some(at) = chosen else { return stream(&tokens) };
    let (removed, added) = match (change, &tokens[at]) {
        (Change::Remove(count), _) => (*count, TokenStream::new()),
        (Change::Insert(word), _) => (0, parse(&WORDS[word.index(WORDS.len())])),
        (Change::Replace(word), _) => (1, parse(&WORDS[word.index(WORDS.len())])),
        (Change::SwapWithNext, _) => (2, tokens[at..].iter().take(2).rev().cloned().collect()),
        (Change::Wrap(delimiter), token) => (1, TokenTree::from(Group::new(*delimiter, token.clone().into())).into()),
        (Change::Unwrap, TokenTree::Group(group)) => (1, group.stream()),
        (Change::Unwrap, token) => (0, token.clone().into()),
    };
    tokens.splice(at..at.saturating_add(removed).min(tokens.len()), added);
    stream(&tokens)
}

/// Expands the programs, with `mutant` in place of number `replaced`. The tests run only if they might be affected.
fn expand(replaced: usize, mutant: &TokenStream) -> TokenStream {
    let (mut compiler, mut output) = (Compiler::default(), TokenStream::new());
    let items = SCHEMAS.len() + PIPELINES.len();
    for (index, text) in programs().into_iter().enumerate() {
        let program = if index == replaced { mutant.clone() } else { parse(text) };
        output.extend(match index {
            _ if index < SCHEMAS.len() => compiler.derive(program),
            _ if index < items => compiler.pipelines(&program),
            _ if index == replaced || (replaced < items && text.contains("Order")) => compiler.tests(&program),
            _ => continue,
        });
    }
    output
}

#[test]
fn the_programs_are_valid_before_they_are_mutated() {
    for (index, text) in programs().into_iter().enumerate() {
        let output = expand(index, &parse(text));
        assert_eq!(errors(&output), [""; 0], "{text}");
        assert!(!leaves(output).iter().any(|token| is_word(token, "resume")), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutant_expands(program in 0..programs().len(), changes in prop::collection::vec((any::<Index>(), change()), 1..4)) {
        let mut mutant = parse(programs()[program]);
        for (place, change) in &changes {
            let mut countdown = place.index(subtrees(mutant.clone()).len().max(1)).cast_signed();
            mutant = mutate(mutant, &mut countdown, change);
        }
        let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| expand(program, &mutant)));
        let Ok(output) = output else { return Err(TestCaseError::fail(format!("a panic on: {mutant}"))) };
        if errors(&output).is_empty() {
            // Either would let a test with a mistake pass, or fail with a generated name.
            let text = output.to_string();
            prop_assert!(!text.contains("__unknown") && !text.contains("__private :: never"), "no error for: {mutant}");
        }
    }
}
