//! The statements that drive a stream: `send`, `watermark`, `restart` and `close`.

use proc_macro2::{Ident, Span, TokenTree};

use super::statement::at_own_statement;
use crate::errors::Errors;
use crate::tokens::{Cursor, at_end, is_word};

pub const KEYWORDS: [&str; 4] = ["send", "watermark", "restart", "close"];

pub struct Drive {
    pub span: Span,
    /// `None` for `restart`.
    pub stream: Option<Ident>,
    pub action: Action,
}

pub enum Action {
    Send(Vec<TokenTree>),
    Watermark(Vec<TokenTree>),
    Restart,
    Close,
}

impl Drive {
    pub fn starts(rest: &[TokenTree]) -> bool {
        KEYWORDS.iter().any(|keyword| is_word(&rest[0], keyword))
    }

    /// The cursor is at one of the keywords.
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let keyword = &cursor.take(1)[0];
        let span = keyword.span();
        let tokens = cursor.until(|rest| at_end(rest) || at_own_statement(rest));
        let (stream, rest) = match tokens {
            [TokenTree::Ident(stream), rest @ ..] => (Some(stream.clone()), rest),
            _ => (None, tokens),
        };
        let usage = match (keyword.to_string().as_str(), stream.is_some(), rest) {
            ("send", true, [_, ..]) => Ok(Action::Send(rest.to_vec())),
            ("watermark", true, [_, ..]) => Ok(Action::Watermark(rest.to_vec())),
            ("restart", false, []) => Ok(Action::Restart),
            ("close", true, []) => Ok(Action::Close),
            ("send", ..) => Err("`send` takes a stream and rows, as in `send clicks [(\"a\", 1)];`"),
            ("watermark", ..) => {
                Err("`watermark` takes a stream and a time, as in `watermark clicks \"2027-01-01T10:00:00Z\";`")
            }
            ("restart", ..) => Err("`restart` takes nothing, since the whole job restarts: `restart;`"),
            _ => Err("`close` takes one stream, as in `close clicks;`"),
        };
        usage.map(|action| Self { span, stream, action }).map_err(|usage| errors.at(span, usage)).ok()
    }
}
