//! Inserts calls of the library, with whatever is in scope as their arguments.
//!
//! The generator calls only what the interpreter can run, and only as the standard allows. Analyzers model far more.

use bstr::ByteSlice;
use rand::Rng;

use super::operands::{Gap, Mutator};
use crate::c::edit::Edit;
use crate::c::lexer;

/// Functions that work on the same things, as their prototypes. `size` stands for the type of a size.
///
/// A prototype that begins with `!` is of a built-in, which is not declared. Attributes follow an `@`.
pub type Family = &'static str;

pub const COMPUTING: &[Family] = &[
    "void *malloc(size); void *calloc(size, size); void *realloc(void *, size); void free(void *); \
     void free(void *); char *strdup(const char *); char *strndup(const char *, size); \
     void *aligned_alloc(size, size); !void *__builtin_alloca(size)",
    "void *memcpy(void *, const void *, size); void *memmove(void *, const void *, size); \
     void *memset(void *, int, size); int memcmp(const void *, const void *, size); \
     void *memchr(const void *, int, size); void *mempcpy(void *, const void *, size); void bzero(void *, size)",
    "size strlen(const char *); char *strcpy(char *, const char *); char *strncpy(char *, const char *, size); \
     char *strcat(char *, const char *); char *strncat(char *, const char *, size); char *strchr(const char *, int); \
     char *strstr(const char *, const char *); int strcmp(const char *, const char *); \
     char *strtok(char *, const char *); char *stpcpy(char *, const char *); char *strsep(char **, const char *); \
     int sprintf(char *, const char *, ...); int snprintf(char *, size, const char *, ...); \
     int sscanf(const char *, const char *, ...); int atoi(const char *)",
    "!int __atomic_load_n(int *, order); !void __atomic_store_n(int *, int, order); \
     !int __atomic_exchange_n(int *, int, order); !int __atomic_fetch_add(int *, int, order); \
     !int __atomic_and_fetch(int *, int, order); !void __atomic_load(int *, int *, order); \
     !void __atomic_store(int *, int *, order); !void __atomic_exchange(int *, int *, int *, order); \
     !int __sync_fetch_and_or(int *, int); !int __sync_val_compare_and_swap(int *, int, int)",
    "!long __builtin_expect(long, order); !int __builtin_add_overflow(int, long, int *); \
     !int __builtin_mul_overflow(int, int, char *); !int __builtin_popcount(int); !int __builtin_clz(int); \
     !int __builtin_bswap32(int); !int __builtin_abs(int); !void *__builtin_assume_aligned(void *, alignment); \
     !void __builtin_prefetch(void *); !void __builtin_unreachable(); !void __builtin_trap()",
];

/// With functions that nothing defines, of which an analyzer knows only their attributes.
pub const SYSTEM: &[Family] = &[
    "int open(const char *, int, ...); int open(const char *, int, ...); int creat(const char *, unsigned); \
     int close(descriptor); long read(descriptor, void *, size); long write(descriptor, const void *, size); \
     int dup(descriptor); int dup2(descriptor, descriptor); int pipe(int *); int isatty(descriptor); \
     int mkstemp(char *); int mkstemps(char *, int); int mkostemp(char *, int)",
    "int socket(int, int, int); int socket(int, int, int); int bind(descriptor, const void *, unsigned); \
     int listen(descriptor, int); int accept(descriptor, void *, unsigned *); \
     int connect(descriptor, const void *, unsigned); long recv(descriptor, void *, size, int); int close(descriptor)",
    "stream fopen(const char *, const char *); stream fopen(const char *, const char *); stream tmpfile(void); \
     int fclose(stream); size fread(void *, size, size, stream); size fwrite(const void *, size, size, stream); \
     char *fgets(char *, int, stream); int getc(stream); int fputs(const char *, stream); int ferror(stream); \
     int fileno(stream); int fseek(stream, long, int); int fprintf(stream, const char *, ...)",
    "char *getenv(const char *); int putenv(char *); int getchar(void); char *getpass(const char *); \
     int printf(const char *, ...); int scanf(const char *, ...); int *__errno_location(void); int rand(void); \
     void error(int, int, const char *, ...); void exit(int); void abort(void)",
    "void *acquire(size) @malloc, alloc_size(1); void *look_up(int) @returns_nonnull; int pure_of(int) @pure; \
     int constant_of(int, int) @const; void consume(void *, size) @nonnull; void escape(void *); \
     void fill(void *, size) @access(write_only, 1, 2); void scan(const void *, size) @access(read_only, 1, 2); \
     void name(const char *) @null_terminated_string_arg(1); void send_to(descriptor) @fd_arg_write(1)",
    "int _setjmp(buffer); void longjmp(buffer, int)",
    "int pthread_mutex_init(void *, const void *); int pthread_mutex_lock(void *); int pthread_mutex_trylock(void *); \
     int pthread_mutex_unlock(void *); int pthread_mutex_destroy(void *)",
];

const FORMATS: &[&str] = &[r#""%d""#, r#""a%db""#, r#""%u\n""#];
const STREAM: &str = "struct _IO_FILE *";
const JUMP_BUFFER: &str = "jump_buffer";
const MOST_CALLS: usize = 4;

struct Prototype {
    is_built_in: bool,
    result: &'static str,
    name: &'static str,
    parameters: Vec<&'static str>,
    attributes: Option<&'static str>,
}

/// The type that a word of the tables stands for.
fn spelled(word: &str) -> &str {
    match word {
        "size" => "__SIZE_TYPE__",
        "descriptor" => "int",
        "stream" => STREAM,
        "buffer" => "void *",
        other => other,
    }
}

impl Prototype {
    fn of(text: &'static str) -> Option<Self> {
        let (text, attributes) =
            text.split_once('@').map_or((text, None), |(text, attributes)| (text, Some(attributes)));
        let (head, parameters) = text.trim().trim_start_matches('!').strip_suffix(')')?.split_once('(')?;
        let (result, name) = head.split_at(head.rfind([' ', '*'])? + 1);
        let parameters = parameters.split(", ").filter(|parameter| !parameter.is_empty()).collect();
        Some(Self { is_built_in: text.contains('!'), result: result.trim(), name, parameters, attributes })
    }

    fn declaration(&self) -> String {
        let parameters: Vec<&str> = self.parameters.iter().map(|parameter| spelled(parameter)).collect();
        let tag = if parameters.contains(&STREAM) { "struct _IO_FILE;\n" } else { "" };
        let attributes = self.attributes.map_or(String::new(), |attributes| format!(" __attribute__(({attributes}))"));
        format!("{tag}extern {} {}({}){attributes};\n", spelled(self.result), self.name, parameters.join(", "))
    }
}

impl Mutator<'_, '_> {
    /// A few calls of one family in a row, of which a later one mostly gets what an earlier one has returned.
    pub fn add_calls(&mut self, families: &[Family]) -> Option<Vec<Edit>> {
        let gap = self.gap()?;
        let family: Vec<Prototype> = self.pick(families).split(';').filter_map(Prototype::of).collect();
        let (mut declarations, mut lines, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.rng.random_range(1..=MOST_CALLS) {
            let function = &family[self.rng.random_range(0..family.len())];
            let declaration = function.declaration();
            if !function.is_built_in && !self.is_declared(function.name, gap) && !declarations.contains(&declaration) {
                declarations.push(declaration);
            }
            let call = self.call(function, gap, &results);
            if function.result == "void" {
                lines.push(if self.chance(30) {
                    format!("if ({}) {{ {call}; }}", self.condition(gap.scope))
                } else {
                    format!("{call};")
                });
                continue;
            }
            let (name, is_pointer) = (self.fresh_name("result"), spelled(function.result).ends_with('*'));
            let type_name = if function.result == "void *" {
                format!("{} *", self.number_type())
            } else {
                spelled(function.result).to_owned()
            };
            lines.push(format!("{type_name} {name} = {call};"));
            if self.chance(40) {
                let failure = if is_pointer { "== 0" } else { self.pick(&["< 0", "== -1", "!= 0"]) };
                declarations.extend((!self.is_declared("abort", gap)).then(|| "extern void abort(void);\n".to_owned()));
                lines.push(format!("if ({name} {failure}) {{ abort(); }}"));
            }
            results.push((name, is_pointer));
        }
        if lines.iter().any(|line| line.contains(JUMP_BUFFER)) && !self.is_declared(JUMP_BUFFER, gap) {
            declarations.push(format!("static long long {JUMP_BUFFER}[64];\n"));
        }
        Some(vec![self.before_the_function(gap.offset, declarations.concat())?, self.insertion(gap, &lines)])
    }

    fn is_declared(&self, name: &str, gap: Gap) -> bool {
        self.text.contains_str(name) && lexer::tokens(&self.text[..gap.offset]).iter().any(|token| token.is(name))
    }

    /// `results` has the names of the last calls' results, and whether each is a pointer.
    fn call(&mut self, function: &Prototype, gap: Gap, results: &[(String, bool)]) -> String {
        let mut arguments = Vec::new();
        for (index, &parameter) in function.parameters.iter().enumerate().filter(|(_, parameter)| **parameter != "void")
        {
            let is_pointer = spelled(parameter).ends_with('*');
            let is_format = is_pointer && function.name != "open" && function.parameters.get(index + 1) == Some(&"...");
            let is_handle = is_pointer || parameter == "descriptor";
            let earlier = results
                .iter()
                .find(|result| result.1 == is_pointer)
                .filter(|_| self.chance(if is_handle { 75 } else { 20 }));
            arguments.push(match (parameter, earlier) {
                ("...", _) if function.name.ends_with("scanf") => format!("(int *){}", self.pointer(gap.scope)),
                ("...", _) => format!("(int){}", self.number(gap.scope)),
                ("order", _) => self.pick(&["0", "5"]).to_owned(),
                ("alignment", _) => "1".to_owned(),
                ("buffer", _) => JUMP_BUFFER.to_owned(),
                _ if is_format => self.pick(FORMATS).to_owned(),
                (_, Some((name, false))) => name.clone(),
                (_, Some((name, true))) => format!("({}){name}", spelled(parameter)),
                ("const char *", _) if self.chance(50) => self.string().to_owned(),
                _ if is_pointer => format!("({}){}", spelled(parameter), self.pointer(gap.scope)),
                ("size" | "int", _) if self.chance(50) => self.pick(&["0", "1", "2", "4", "8", "16"]).to_owned(),
                _ => self.number(gap.scope),
            });
        }
        format!("{}({})", function.name, arguments.join(", "))
    }
}
