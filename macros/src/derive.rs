//! `#[derive(Schema)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DataEnum, DeriveInput, Fields, FieldsNamed};

use crate::errors::Errors;
use crate::signature::{Column, Signature};
use crate::syntax::{Encoding, check_column_type};
use crate::tokens::{mentioned, name_of, text, trees};

pub fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.to_compile_error(),
    };
    let name = &input.ident;
    let mut errors = Errors::default();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("schema")) {
        errors.at(attribute.path().span(), "`#[schema(…)]` goes before a field or a variant");
    }
    let style = serde_value(&input.attrs, "rename_all");
    let (code, signature) = match &input.data {
        _ if !input.generics.params.is_empty() => {
            errors.at(
                input.generics.span(),
                "a schema has no generic parameters or lifetimes; use owned types, such as `String`",
            );
            (TokenStream::new(), Some(Signature::Broken))
        }
        Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) if !fields.named.is_empty() => {
            let (code, columns) = structure(name, fields, style.as_deref(), &mut errors);
            (code, Some(if errors.count() == 0 { Signature::Schema(columns) } else { Signature::Broken }))
        }
        Data::Enum(variants) if !variants.variants.is_empty() => {
            (enumeration(name, variants, style.as_deref(), &mut errors), None)
        }
        _ => {
            errors.at(name.span(), "`Schema` is for a struct with named fields, or an enum of plain variants");
            (TokenStream::new(), Some(Signature::Broken))
        }
    };
    let visibility = trees(input.vis.to_token_stream());
    let companion = signature.map(|signature| signature.companion(name, &visibility, &TokenStream::new()));
    let errors = errors.to_stream();
    // The prelude has the crate under this name too, for those who rename the dependency.
    quote!(#errors #companion const _: () = { use pipeline_test::__private as __pt; #code };)
}

/// The text of `#[serde(key = "…")]`, or of its `serialize` half. serde itself reports what is malformed.
fn serde_value(attributes: &[Attribute], key: &str) -> Option<String> {
    let items = |list: &syn::MetaList| {
        list.parse_args_with(syn::punctuated::Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated)
            .unwrap_or_default()
    };
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let item = lists
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .flat_map(items)
        .find(|item| item.path().is_ident(key))?;
    let item = match &item {
        syn::Meta::List(halves) => items(halves).into_iter().find(|half| half.path().is_ident("serialize"))?,
        _ => item,
    };
    Some(syn::parse2::<syn::LitStr>(item.require_name_value().ok()?.value.to_token_stream()).ok()?.value())
}

/// `name` as `#[serde(rename_all = style)]` spells it.
fn styled(name: &str, style: &str, is_variant: bool) -> String {
    // serde starts a word at every capital of a variant, so `HTTPGet` is `h_t_t_p_get`.
    let capital = |(index, c): (usize, char)| if index > 0 && c.is_uppercase() { format!("_{c}") } else { c.into() };
    let snake = if is_variant {
        name.char_indices().map(capital).collect::<String>().to_ascii_lowercase()
    } else {
        name.into()
    };
    let first_changed = |word: &str, change: fn(&char) -> char| {
        word.chars().enumerate().map(|(index, c)| if index == 0 { change(&c) } else { c }).collect::<String>()
    };
    let pascal = if is_variant {
        name.into()
    } else {
        name.split('_').map(|word| first_changed(word, char::to_ascii_uppercase)).collect::<String>()
    };
    match style {
        "lowercase" => name.to_ascii_lowercase(),
        "UPPERCASE" => name.to_ascii_uppercase(),
        "PascalCase" => pascal,
        "camelCase" => first_changed(&pascal, char::to_ascii_lowercase),
        "snake_case" => snake,
        "SCREAMING_SNAKE_CASE" => snake.to_ascii_uppercase(),
        "kebab-case" => snake.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => snake.to_ascii_uppercase().replace('_', "-"),
        _ => name.into(),
    }
}

fn encoding(ident: &Ident, attributes: &[Attribute], styled: Option<String>, errors: &mut Errors) -> Encoding {
    let mut encoding = Encoding { rename: serde_value(attributes, "rename").or(styled), ..Encoding::default() };
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("schema")) {
        attribute.parse_nested_meta(|item| encoding.parse_item(&item)).unwrap_or_else(|error| errors.push(error));
    }
    encoding.rename.take_if(|rename| *rename == name_of(ident));
    encoding
}

fn check_distinct(names: &[(&Ident, String)], errors: &mut Errors) {
    for (index, (ident, name)) in names.iter().enumerate() {
        if let Some((earlier, _)) = names[..index].iter().find(|(earlier, same)| same == name && earlier != ident) {
            errors.at(ident.span(), format!("`{earlier}` and `{ident}` are both called {name:?} in files; rename one"));
        }
    }
}

fn structure(
    name: &Ident,
    fields: &FieldsNamed,
    style: Option<&str>,
    errors: &mut Errors,
) -> (TokenStream, Vec<Column>) {
    let (mut columns, mut outside_names, mut described, mut read, mut stored) =
        (vec![], vec![], vec![], vec![], vec![]);
    for (index, (ident, field)) in
        fields.named.iter().filter_map(|field| Some((field.ident.as_ref()?, field))).enumerate()
    {
        let (column, ty) = (name_of(ident), &field.ty);
        let ty_tokens = trees(ty.to_token_stream());
        if mentioned(&ty_tokens).iter().any(|word| *word == name_of(name) || word == "Self") {
            errors.over(
                &ty_tokens,
                ident.span(),
                format!("a column's type has a fixed depth, so `{name}` cannot contain itself"),
            );
        }
        check_column_type(&ty_tokens, errors);
        let mut encoding = encoding(ident, &field.attrs, style.map(|style| styled(&column, style, false)), errors);
        encoding.check_field_id(ident.span(), errors);
        let is_same = |earlier: &&Column| encoding.id.is_some() && earlier.encoding.id == encoding.id;
        if let Some(Column { name: earlier, .. }) = columns.iter().find(is_same) {
            errors.at(ident.span(), format!("`{earlier}` and `{ident}` have the same id; change one"));
        }
        let (calls, checks) = (encoding.calls(), encoding.checks(ty.span()));
        let handle = quote_spanned!(ty.span()=> __pt::Col::<#ty>::new());
        described.push(quote!({ #(__pt::#checks(#handle);)* __pt::Field::new(#column, <#ty as __pt::Value>::column_type()) #calls }));
        read.push(quote!(#ident: <#ty as __pt::Value>::read(&__fields[#index], __row)));
        stored.push(quote!(<#ty as __pt::Value>::write(&self.#ident, &mut __fields[#index])?;));
        outside_names.push((ident, encoding.rename.clone().unwrap_or(column.clone())));
        columns.push(Column { name: column, ty: text(&ty_tokens), encoding });
    }
    check_distinct(&outside_names, errors);
    let types = fields.named.iter().map(|field| &field.ty);
    let label = name_of(name);
    let value = value_impls(
        errors,
        name,
        &quote!(__pt::Type::structure(#label, ::std::vec![#(#described),*])),
        &quote!(let __fields = __column.fields(); Self { #(#read),* }),
        &quote!(let __fields = __column.fields(); #(#stored)* ::core::result::Result::Ok(())),
    );
    let code = quote! {
        #value
        #[automatically_derived]
        impl __pt::Shape for #name {
            type Handles = (#(__pt::Col<#types>,)*);
        }
        #[automatically_derived]
        impl __pt::Schema for #name {}
    };
    (code, columns)
}

fn enumeration(name: &Ident, data: &DataEnum, style: Option<&str>, errors: &mut Errors) -> TokenStream {
    let (mut outside_names, mut ids) = (Vec::new(), Vec::new());
    // As in Rust and in Thrift, a variant with no number of its own follows the one before.
    let (mut stated, mut steps) = (quote!(0), 0_i128);
    for variant in &data.variants {
        let ident = &variant.ident;
        if !variant.fields.is_empty() {
            errors.at(variant.fields.span(), "a variant of a column's enum holds no data; keep that in another column");
        }
        let encoding = encoding(ident, &variant.attrs, style.map(|style| styled(&name_of(ident), style, true)), errors);
        if encoding.decimal.is_some() || encoding.nanos {
            errors.at(ident.span(), "a variant takes only `#[schema(rename = \"…\")]` and `#[schema(id = number)]`");
        }
        let discriminant = variant.discriminant.as_ref().map(|(_, number)| number.to_token_stream());
        if let Some(number) = encoding.id.map(ToTokens::into_token_stream).or(discriminant) {
            (stated, steps) = (number, 0);
        }
        ids.push(quote!((#stated) as ::core::primitive::i128 + #steps));
        steps += 1;
        outside_names.push((ident, encoding.rename.unwrap_or(name_of(ident))));
    }
    check_distinct(&outside_names, errors);
    let labels = outside_names
        .iter()
        .map(|(ident, outside)| (ident.to_string(), outside))
        .map(|(inside, outside)| quote!((#inside, #outside)));
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let numbers: Vec<_> = (0_u32..).take(variants.len()).collect();
    let label = name_of(name);
    let value = value_impls(
        errors,
        name,
        &quote!(__pt::Type::enumeration(#label, &[#(#labels),*], const { &[#(#ids),*] })),
        &quote!(match <::core::primitive::u32 as __pt::Value>::read(__column, __row) { #(#numbers => Self::#variants {},)* _ => __pt::never() }),
        &quote!(__pt::Value::write(&match self { #(Self::#variants {} => #numbers,)* }, __column)),
    );
    quote!(#value #[automatically_derived] impl __pt::Labelled for #name {})
}

/// After a mistake the bodies are left out, so that the type still serves as a column and causes no second error.
fn value_impls(
    errors: &Errors,
    name: &Ident,
    ty: &TokenStream,
    read: &TokenStream,
    store: &TokenStream,
) -> TokenStream {
    let stub = quote!(__pt::never());
    let [ty, read, store] = if errors.count() == 0 { [ty, read, store] } else { [&stub; 3] };
    quote! {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl __pt::Value for #name {
            __pt::owned_value!();

            fn column_type() -> __pt::Type { #ty }

            #[inline]
            fn read(__column: &__pt::Reader<'_>, __row: ::core::primitive::usize) -> Self { #read }
        }
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl __pt::Store for #name {
            type Column = Self;

            #[inline]
            fn store(&self, __column: &mut __pt::Builder) -> ::core::result::Result<(), __pt::Unfit> { #store }
        }
    }
}
