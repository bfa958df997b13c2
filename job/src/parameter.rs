//! Plain parameters as options, spelled as their literals are.

use std::marker::PhantomData;

use clap::{Arg, ArgAction};
use pipeline_test::__private::{FromLiteral, Labelled, Literal, Value};
use pipeline_test::job::{self, Kind, decimal_digits};
use pipeline_test::{Bytes, Date, Decimal, NaiveDateTime, TimeDelta, Timestamp};

/// What one word of the command line can be. `How` only keeps the implementations apart.
pub trait Word<How>: Sized {
    /// Says in the help what to write.
    fn name() -> String;
    fn parse(word: &'static str) -> Result<Self, String>;
    /// What `explain` takes if there is no word.
    fn plainest() -> Self;
}

/// The type of a plain parameter that an option can give.
#[diagnostic::on_unimplemented(
    message = "an option of a program cannot give a `{Self}`",
    label = "this pipeline has a parameter of type `{Self}`",
    note = "an option is a bool, a number, text, a Decimal, a date, a time, a duration, an enum with \
            `#[derive(Schema)]`, or an Option or Vec of those; wrap the pipeline in one that takes these"
)]
pub trait Parameter<How>: Sized {
    fn option(option: Arg) -> Arg;
    /// A required option has no words only in `explain`.
    fn of(words: &[&'static str]) -> Result<Self, String>;
}

pub struct One<How>(PhantomData<How>);
pub struct Many<How>(PhantomData<How>);
pub struct Optional<How>(PhantomData<How>);
pub struct Borrowed<How>(PhantomData<How>);
pub struct Spelled;
pub struct Label;

const FLAG: &str = "true|false";
const DURATION: &str = "DURATION";

#[diagnostic::do_not_recommend]
impl<How, T: Word<How>> Parameter<One<How>> for T {
    fn option(option: Arg) -> Arg {
        let name = T::name();
        let option = option.value_name(&name).allow_negative_numbers(true).allow_hyphen_values(name == DURATION);
        if name == FLAG { option.num_args(0..=1).default_missing_value("true") } else { option.required(true) }
    }

    fn of(words: &[&'static str]) -> Result<Self, String> {
        words.first().map_or_else(|| Ok(T::plainest()), |word| T::parse(word))
    }
}

#[diagnostic::do_not_recommend]
impl<How, T: Parameter<How>> Parameter<Optional<How>> for Option<T> {
    fn option(option: Arg) -> Arg {
        T::option(option).required(false)
    }

    fn of(words: &[&'static str]) -> Result<Self, String> {
        (!words.is_empty()).then(|| T::of(words)).transpose()
    }
}

#[diagnostic::do_not_recommend]
impl<How, T: Word<How>> Parameter<Many<How>> for Vec<T> {
    fn option(option: Arg) -> Arg {
        option.value_name(T::name()).allow_negative_numbers(true).num_args(1..).action(ArgAction::Append)
    }

    fn of(words: &[&'static str]) -> Result<Self, String> {
        words.iter().map(|word| T::parse(word)).collect()
    }
}

// A program calls its pipeline once, so what it lends may live to the end.
#[diagnostic::do_not_recommend]
impl<How, T: Word<How>> Parameter<Borrowed<Many<How>>> for &[T] {
    fn option(option: Arg) -> Arg {
        <Vec<T> as Parameter<Many<How>>>::option(option)
    }

    fn of(words: &[&'static str]) -> Result<Self, String> {
        Ok(<Vec<T> as Parameter<Many<How>>>::of(words)?.leak())
    }
}

#[diagnostic::do_not_recommend]
impl<How, T: Parameter<How>> Parameter<Borrowed<How>> for &T {
    fn option(option: Arg) -> Arg {
        T::option(option)
    }

    fn of(words: &[&'static str]) -> Result<Self, String> {
        Ok(Box::leak(Box::new(T::of(words)?)))
    }
}

fn from_literal<T: FromLiteral>(literal: Option<Literal>, word: &str, wanted: &str) -> Result<T, String> {
    T::from_literal(literal.ok_or_else(|| format!("{word:?} is not {wanted}"))?).map_err(|unfit| unfit.0)
}

fn integer(word: &str) -> Option<Literal> {
    word.replace('_', "").parse().ok().map(Literal::Integer)
}

fn number(word: &str) -> Option<Literal> {
    let digits = word.replace('_', "");
    let is_number = digits.parse::<f64>().is_ok() && digits.contains(|letter: char| letter.is_ascii_digit());
    integer(word).or_else(|| is_number.then(|| Literal::Fraction(digits.leak())))
}

fn duration(word: &str) -> Option<Literal> {
    const SECOND: i128 = 1_000_000_000;
    let units = [("ns", 1), ("us", 1000), ("ms", 1_000_000), ("s", SECOND), ("m", 60 * SECOND)];
    let mut units = units.into_iter().chain([("h", 3600 * SECOND), ("d", 86_400 * SECOND)]);
    let (count, unit) = units.find_map(|(suffix, nanos)| Some((word.strip_suffix(suffix)?, nanos)))?;
    let (digits, places) = decimal_digits(number(count)?).ok()?;
    let (scaled, divisor) = (digits.checked_mul(unit)?, 10_i128.checked_pow(places.into())?);
    (scaled % divisor == 0).then_some(Literal::Duration(scaled / divisor))
}

/// A length of time for one of the program's own options.
#[cfg(any(feature = "cluster", feature = "kafka"))]
pub fn time_span(word: &str) -> Result<std::time::Duration, String> {
    let span: TimeDelta = from_literal(duration(word), word, "a duration such as 30s")?;
    span.to_std().map_err(|_| format!("{word:?} is negative"))
}

macro_rules! words {
    ($([$($ty:ty),*]: $name:expr, $wanted:literal, $literal:expr;)*) => {$($(
        impl Word<Spelled> for $ty {
            fn name() -> String {
                $name.into()
            }

            fn parse(word: &'static str) -> Result<Self, String> {
                from_literal($literal(word), word, $wanted)
            }

            fn plainest() -> Self {
                Self::default()
            }
        }
    )*)*};
}

fn text(word: &'static str) -> Option<Literal> {
    Some(Literal::Text(word))
}

words! {
    [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize]: "INTEGER", "a whole number", integer;
    [f32, f64, Decimal]: "NUMBER", "a number such as 12.5", number;
    [bool]: FLAG, "true or false", |word: &str| word.parse().ok().map(Literal::Bool);
    [TimeDelta]: DURATION, "a duration such as 30m; the units are ns, us, ms, s, m, h and d", duration;
    [&str]: "TEXT", "text", text;
    [Bytes]: "TEXT", "text", |word: &'static str| Some(Literal::Bytes(word.as_bytes()));
    [Date]: "DATE", "a date", text;
    [Timestamp, NaiveDateTime]: "TIME", "a time", text;
}

/// `String`, and enums.
impl<T: Labelled + Value<Plain = T>> Word<Label> for T {
    fn name() -> String {
        match T::column_type().kind {
            Kind::Enum(inner) => inner.variants.iter().map(|variant| variant.1).collect::<Vec<_>>().join("|"),
            _ => "TEXT".into(),
        }
    }

    fn parse(word: &'static str) -> Result<Self, String> {
        job::value_of(Some(Literal::Text(word))).map_err(|unfit| unfit.0)
    }

    fn plainest() -> Self {
        job::value_of(None).expect("every type has a plainest value")
    }
}
