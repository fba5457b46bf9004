//! Declares the functions of the C library that a test calls without their header.
//!
//! An analyzer knows them all the same. A compiler takes them to return an `int`, which cuts a pointer in half.

use super::PREFIX;
use crate::c::Outline;
use crate::c::declarations::Declarations;
use crate::c::edit::Edit;

/// A header could clash with the seed's own declarations, so `size_t` is written in this way.
const SIZE_TYPE: &str = "__typeof__(sizeof 0)";

const PROTOTYPES: [&str; 24] = [
    "void *malloc(size_t)",
    "void *calloc(size_t, size_t)",
    "void *realloc(void *, size_t)",
    "void free(void *)",
    "void *memcpy(void *, const void *, size_t)",
    "void *memmove(void *, const void *, size_t)",
    "void *memset(void *, int, size_t)",
    "int memcmp(const void *, const void *, size_t)",
    "size_t strlen(const char *)",
    "char *strcpy(char *, const char *)",
    "char *strncpy(char *, const char *, size_t)",
    "char *strcat(char *, const char *)",
    "char *strchr(const char *, int)",
    "char *strdup(const char *)",
    "int strcmp(const char *, const char *)",
    "int strncmp(const char *, const char *, size_t)",
    "int printf(const char *, ...)",
    "void abort(void)",
    "void exit(int)",
    "int abs(int)",
    "double fabs(double)",
    "double sqrt(double)",
    "double sin(double)",
    "double cos(double)",
];

/// The library's `errno` is no plain variable, so a seed that declares it as one gets a variable of its own.
pub fn own_errno(outline: &Outline) -> Vec<Edit> {
    let has_pair = |first, second| outline.tokens.windows(2).any(|pair| pair[0].is(first) && pair[1].is(second));
    let is_own = has_pair("int", "errno") && !has_pair("errno", ".");
    let uses = outline.tokens.iter().filter(|token| is_own && token.is("errno"));
    uses.map(|token| Edit::insert(token.start, PREFIX)).collect()
}

pub fn missing_prototypes(outline: &Outline, declarations: &Declarations) -> Vec<String> {
    let is_missing = |prototype: &&str| {
        let name = prototype.split('(').next().and_then(|head| head.rsplit([' ', '*']).next()).unwrap_or_default();
        let mut uses = (0..outline.tokens.len()).filter(|&index| outline.tokens[index].is(name)).peekable();
        let is_called = |index: usize| {
            outline.tokens.get(index + 1).is_some_and(|next| next.is("(")) && !outline.is_declared_at(index)
        };
        uses.peek().is_some() && uses.all(is_called) && declarations.global(name).is_none() && !outline.defines(name)
    };
    PROTOTYPES.into_iter().filter(is_missing).map(|prototype| prototype.replace("size_t", SIZE_TYPE)).collect()
}
