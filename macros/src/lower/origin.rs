//! What `UPDATE_EXPECT=1` needs to find an expected table again. It is all in statics, so that an edit elsewhere in the
//! file does not make rustc check a test's body again.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::Lowering;
use crate::syntax::Written;

/// The file of a `pipeline_test!` block. rustc includes its text once for all the tests of the block.
pub struct SourceFile<'a> {
    krate: &'a TokenTree,
    name: Ident,
}

impl<'a> SourceFile<'a> {
    /// `block` tells the block from the others of its module.
    pub fn new(krate: &'a TokenTree, block: &str) -> Self {
        Self { krate, name: format_ident!("__SOURCE_{block}") }
    }

    /// The static that has the file of `span`.
    pub fn item(&self, span: Span) -> TokenStream {
        let (krate, file) = (self.krate, span.file());
        let path = span.local_file().and_then(|path| std::path::absolute(path).ok()).filter(|path| path.is_file());
        let value = match path.as_ref().and_then(|path| path.to_str()) {
            Some(path) => quote! {
                Ok(#krate::__private::Source { name: #file, path: #path, text: ::core::include_bytes!(#path) })
            },
            None => quote!(Err("the compiler did not say which file it is in")),
        };
        let gate = (!cfg!(feature = "always-check-tests")).then(|| quote!(#[cfg(test)]));
        let item = self.declare(&self.name, &value);
        quote!(#gate #item)
    }

    /// Names the file `__SOURCE` in a test's body.
    pub fn in_scope(&self, should_panic: bool) -> TokenStream {
        let name = &self.name;
        if should_panic {
            self.declare(&format_ident!("__SOURCE"), &quote!(Err("its test is `#[should_panic]`")))
        } else {
            quote!(#[allow(unused_imports)] use #name as __SOURCE;)
        }
    }

    fn declare(&self, name: &Ident, variant: &TokenStream) -> TokenStream {
        let (krate, result) = (self.krate, quote!(::core::result::Result));
        quote!(static #name: #result<#krate::__private::Source, &::core::primitive::str> = #result::#variant;)
    }
}

impl Lowering<'_> {
    /// A reference to the `Origin` of an expected table.
    pub(super) fn origin(&self, written: &Written) -> TokenStream {
        let (column, shared) = (written.span.start().column, written.shared.len());
        let serves_several =
            self.values.iter().filter_map(|variable| variable.listed.as_ref()).any(|listed| listed.values.len() > 1);
        quote!({
            static __ORIGIN: __pt::Origin =
                __pt::Origin { source: &__SOURCE, column: #column, shared_columns: #shared, serves_several: #serves_several };
            &__ORIGIN
        })
    }
}
