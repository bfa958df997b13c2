//! The body of an `extern`: its declaration, around the glue that its kind writes.

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::Lowering;
use crate::external::{Argument, Extern, Glue, Head, outside_name};
use crate::pipeline::{Definition, Parameter};
use crate::signature;
use crate::tokens::{Cursor, inside, is_word, name_of};

impl Lowering<'_> {
    /// `tables` are the function's parameters that hold its tables.
    pub fn external(
        mut self,
        head: &Head,
        definition: &Definition,
        signature: &signature::Pipeline,
        tables: &[TokenTree],
    ) -> TokenStream {
        self.needs_traits = true;
        let (name, right) = (name_of(&definition.name), inside(&definition.body));
        let mut declarations = TokenStream::new();
        let inputs = signature.parameters.iter().filter_map(|parameter| parameter.columns.as_deref());
        for (((ident, table), columns), argument) in definition.inputs().zip(inputs).zip(tables) {
            let fields = self.signature_handles(table, columns).1;
            let site = self.site(ident.span(), &format!("{name}({})", name_of(ident)));
            declarations.extend(quote!(__extern.input(#site, #argument.given(#site), #fields);));
        }
        let count = definition.results.len();
        for (index, (table, result)) in definition.results.iter().zip(&signature.results).enumerate() {
            let fields = self.signature_handles(table, &result.columns).1;
            let which = if count == 1 { "the result".into() } else { format!("result {}", index + 1) };
            let site = self.site(table.span(), &format!("{which} of {name}"));
            declarations.extend(quote!(__extern.output(#site, #fields);));
        }
        let Glue { setup, run } = self.glue(head, definition, &right).unwrap_or_default();

        let values = definition.parameters.iter().filter_map(|parameter| match parameter {
            Parameter::Value(name, _) => Some(name),
            Parameter::Table(..) => None,
        });
        let values: Vec<_> = values.collect();
        let kept: Vec<_> = values.iter().map(|_| self.local("kept")).collect();
        let keep = values.iter().map(|value| quote_spanned!(value.span()=> (&&__pt::Capture(&#value)).keep()));
        let (site, hints) = (self.site(definition.name.span(), &format!("{name}(…)")), super::hints::hints(&right));
        let results = (0..count).map(|_| quote!(__pt::Table::new(__flows.remove(0))));
        let results = if count == 1 { quote!(#(#results)*) } else { quote!((#(#results),*)) };
        // A parameter that the right side never mentions is then reported as unused.
        let glue = quote!(move |__run| { #(let #values = #kept.take();)* #run ::core::result::Result::Ok(()) });
        self.finish(|code| {
            quote! {
                use __pt::external as __ex;
                #code
                #(#[allow(clippy::needless_borrow)] let #kept = #keep;)*
                let mut __extern = __ex::Declaration::new(#site, __pt::hints(#hints, &[#(&#kept.value),*]));
                #declarations
                #setup
                let mut __flows = __extern.finish(#glue);
                #results
            }
        })
    }

    fn glue(&mut self, head: &Head, definition: &Definition, right: &[TokenTree]) -> Option<Glue> {
        let kind = head.kind?;
        let mut cursor = Cursor::new(right, head.span);
        let right = cursor.until(|rest| is_word(&rest[0], "in"));
        let session = cursor.word("in").map(|keyword| (keyword, cursor.rest));
        if let Some((keyword, session)) = session {
            if !kind.takes_session {
                self.errors.at(keyword, format!("{:?} runs in no session; remove `in …`", kind.name));
                return None;
            } else if right.is_empty() || session.is_empty() {
                self.errors.at(keyword, format!("write `= {} in jobs::session();`", kind.example));
                return None;
            }
        }
        let (mut arguments, mut tables) = (Vec::new(), 0..);
        for parameter in &definition.parameters {
            let (name, table) = match parameter {
                Parameter::Table(name, table) => (name, tables.next().zip(Some(table))),
                Parameter::Value(name, _) => (name, None),
            };
            if matches!(parameter, Parameter::Value(_, declaration) if super::pipeline::holds_borrow(declaration)) {
                let why = format!("the plan keeps a copy of `{name}`, which cannot borrow");
                self.errors.at(name.span(), format!("{why}; write `String` for an inner `&str`"));
            }
            let outside = outside_name(head, name);
            if arguments.iter().any(|earlier: &Argument<'_>| earlier.outside == outside) {
                self.errors.at(name.span(), format!("two parameters are named `{outside}`; rename one"));
            }
            arguments.push(Argument { name, outside, table });
        }
        let (results, session) = (&definition.results[..], session.map(|(_, session)| session));
        let declared = Extern { span: head.span, is_async: head.is_async, arguments, results, right, session };
        (kind.glue)(&declared, &mut self.errors)
    }
}
