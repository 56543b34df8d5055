//! cvc5's C API, as far as we use it. Its PyPI package has no headers, so the functions are declared here. Each call
//! checks for an error, and can be recorded as the C expression that makes it.

use super::types::{Argument, Handle, Kind, Names, OptionInfo, Returned};
use crate::harnesses::{Library, Log};
use crate::smt::Event;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;

pub type Result<T> = std::result::Result<T, String>;

pub const HELPERS_IN_C: &[(&str, &str)] = &[
    ("&size", "static size_t size;"),
    (
        "kind(",
        "\n// The numbers of kinds differ between releases.\nstatic int kind(const char *name) {\n  int number = 0;\n  \
         while (strcmp(cvc5_kind_to_string(number) + strlen(\"CVC5_KIND_\"), name)) number++;\n  return number;\n}",
    ),
];

pub struct Api<'a> {
    table: &'a Table,
    log: Option<RefCell<&'a mut dyn Log<Event>>>,
    /// Only while recording.
    names: Option<RefCell<Names>>,
    named: Cell<usize>,
}

macro_rules! infer {
    ($anything:tt) => {
        _
    };
}

macro_rules! api {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        /// The functions' addresses.
        pub struct Table {
            $($name: usize,)*
            /// `cvc5_has_error` and `cvc5_get_error_message`, which early releases lack.
            errors: Option<(usize, usize)>,
            kinds: OnceLock<FxHashMap<String, i32>>,
        }

        impl Table {
            /// Gives the name of a function that the library lacks.
            pub fn load(library: &Library) -> std::result::Result<Table, &'static str> {
                let address = |name| library.symbol(name).map(NonNull::as_ptr).map(<*mut c_void>::expose_provenance).ok_or(name);
                let errors = address("cvc5_has_error").ok().zip(address("cvc5_get_error_message").ok());
                Ok(Table { $($name: address(stringify!($name))?,)* errors, kinds: OnceLock::new() })
            }

            /// Each function's name, and a C pointer to it.
            pub fn in_c() -> Vec<(&'static str, String)> {
                let pointer = |result: &str, name, parameters: &[&str]| {
                    (name, format!("static {result}(*{name})({});", parameters.join(", ")))
                };
                vec![$(pointer(<$result as Returned>::IN_C, stringify!($name), &[$(<$type as Argument>::IN_C),*])),*]
            }
        }

        impl Api<'_> {$(
            #[allow(clippy::too_many_arguments, clippy::missing_transmute_annotations)]
            pub fn $name(&self, $($argument: $type),*) -> Result<$result> {
                let name = self.note::<$result>(stringify!($name), |_names| vec![$($argument.text(_names)),*]);
                // SAFETY: cvc5's header gives the function these types. Its arguments are objects of one live term
                // manager, and each array comes with its own length.
                let returned = unsafe {
                    let function: unsafe extern "C" fn($(infer!($argument)),*) -> _ = std::mem::transmute(self.table.$name);
                    let raw = function($($argument.raw()),*);
                    self.error()?;
                    <$result>::take(raw)
                };
                self.name(returned.handle(), || name);
                Ok(returned)
            }
        )*}
    };
}

api! {
    cvc5_kind_to_string(kind: u32) -> String;
    cvc5_term_manager_new() -> Handle;
    cvc5_term_manager_delete(manager: Handle) -> ();
    cvc5_new(manager: Handle) -> Handle;
    cvc5_delete(solver: Handle) -> ();
    cvc5_get_version(solver: Handle) -> String;
    cvc5_get_option_names(solver: Handle, size: &Cell<usize>) -> Handle;
    cvc5_get_option_info(solver: Handle, name: &CStr, info: &OptionInfo) -> ();
    cvc5_option_info_to_string(info: &OptionInfo) -> String;
    cvc5_set_option(solver: Handle, name: &CStr, value: &CStr) -> ();
    cvc5_set_logic(solver: Handle, logic: &CStr) -> ();
    cvc5_get_statistics(solver: Handle) -> Handle;
    cvc5_stats_get(statistics: Handle, name: &CStr) -> Handle;
    cvc5_stat_get_int(statistic: Handle) -> i64;

    cvc5_get_boolean_sort(manager: Handle) -> Handle;
    cvc5_get_integer_sort(manager: Handle) -> Handle;
    cvc5_get_real_sort(manager: Handle) -> Handle;
    cvc5_get_rm_sort(manager: Handle) -> Handle;
    cvc5_get_string_sort(manager: Handle) -> Handle;
    cvc5_get_regexp_sort(manager: Handle) -> Handle;
    cvc5_mk_bv_sort(manager: Handle, width: u32) -> Handle;
    cvc5_mk_fp_sort(manager: Handle, exponent: u32, significand: u32) -> Handle;
    cvc5_mk_array_sort(manager: Handle, index: Handle, element: Handle) -> Handle;
    cvc5_mk_sequence_sort(manager: Handle, element: Handle) -> Handle;
    cvc5_mk_fun_sort(manager: Handle, count: usize, arguments: &[Handle], result: Handle) -> Handle;
    cvc5_mk_uninterpreted_sort(manager: Handle, name: &CStr) -> Handle;
    cvc5_mk_uninterpreted_sort_constructor_sort(manager: Handle, arity: usize, name: &CStr) -> Handle;
    cvc5_mk_unresolved_dt_sort(manager: Handle, name: &CStr, arity: usize) -> Handle;
    cvc5_mk_param_sort(manager: Handle, name: &CStr) -> Handle;
    cvc5_sort_instantiate(sort: Handle, count: usize, arguments: &[Handle]) -> Handle;
    cvc5_mk_dt_decl(manager: Handle, name: &CStr, codatatype: bool) -> Handle;
    cvc5_mk_dt_decl_with_params(manager: Handle, name: &CStr, count: usize, sorts: &[Handle], codatatype: bool) -> Handle;
    cvc5_mk_dt_cons_decl(manager: Handle, name: &CStr) -> Handle;
    cvc5_dt_cons_decl_add_selector(constructor: Handle, name: &CStr, sort: Handle) -> ();
    cvc5_dt_decl_add_constructor(datatype: Handle, constructor: Handle) -> ();
    cvc5_mk_dt_sorts(manager: Handle, count: usize, datatypes: &[Handle]) -> Handle;
    cvc5_sort_copy(sort: Handle) -> Handle;
    cvc5_sort_get_datatype(sort: Handle) -> Handle;
    cvc5_dt_get_constructor(datatype: Handle, index: usize) -> Handle;
    cvc5_dt_cons_get_term(constructor: Handle) -> Handle;
    cvc5_dt_cons_get_instantiated_term(constructor: Handle, sort: Handle) -> Handle;
    cvc5_dt_cons_get_tester_term(constructor: Handle) -> Handle;
    cvc5_dt_cons_get_selector(constructor: Handle, index: usize) -> Handle;
    cvc5_dt_sel_get_term(selector: Handle) -> Handle;

    cvc5_mk_boolean(manager: Handle, value: bool) -> Handle;
    cvc5_mk_integer(manager: Handle, digits: &CStr) -> Handle;
    cvc5_mk_real(manager: Handle, fraction: &CStr) -> Handle;
    cvc5_mk_bv(manager: Handle, width: u32, digits: &CStr, base: u8) -> Handle;
    cvc5_mk_fp(manager: Handle, exponent: u32, significand: u32, bits: Handle) -> Handle;
    cvc5_mk_rm(manager: Handle, mode: u32) -> Handle;
    cvc5_mk_string(manager: Handle, string: &CStr, escapes: bool) -> Handle;
    cvc5_mk_empty_sequence(manager: Handle, element: Handle) -> Handle;
    cvc5_mk_const(manager: Handle, sort: Handle, name: &CStr) -> Handle;
    cvc5_mk_var(manager: Handle, sort: Handle, name: &CStr) -> Handle;
    cvc5_mk_term(manager: Handle, kind: Kind, count: usize, operands: &[Handle]) -> Handle;
    cvc5_mk_op(manager: Handle, kind: Kind, count: usize, indices: &[u32]) -> Handle;
    cvc5_mk_term_from_op(manager: Handle, op: Handle, count: usize, operands: &[Handle]) -> Handle;
    cvc5_term_get_id(term: Handle) -> i64;
    cvc5_term_to_string(term: Handle) -> String;

    cvc5_define_fun(
        solver: Handle, name: &CStr, count: usize, variables: &[Handle], sort: Handle, body: Handle, global: bool
    ) -> Handle;
    cvc5_assert_formula(solver: Handle, formula: Handle) -> ();
    cvc5_push(solver: Handle, count: u32) -> ();
    cvc5_pop(solver: Handle, count: u32) -> ();
    cvc5_reset_assertions(solver: Handle) -> ();
    cvc5_check_sat(solver: Handle) -> Handle;
    cvc5_check_sat_assuming(solver: Handle, count: usize, assumptions: &[Handle]) -> Handle;
    cvc5_result_to_string(result: Handle) -> String;
    cvc5_get_value(solver: Handle, term: Handle) -> Handle;
    cvc5_get_unsat_core(solver: Handle, size: &Cell<usize>) -> Handle;
}

impl<'a> Api<'a> {
    pub fn new<'l: 'a>(table: &'a Table, log: Option<&'a mut (dyn Log<Event> + 'l)>) -> Api<'a> {
        table.kinds.get_or_init(|| {
            Api {
                table,
                log: None,
                names: None,
                named: Cell::new(0),
            }
            .list_kinds()
        });
        let names = log
            .as_ref()
            .is_some_and(|log| log.recording())
            .then(RefCell::default);
        Api {
            table,
            log: log.map(|log| RefCell::new(log as &mut dyn Log<Event>)),
            names,
            named: Cell::new(0),
        }
    }

    /// Early releases exit when asked for a number past the last.
    fn list_kinds(&self) -> FxHashMap<String, i32> {
        let mut kinds = FxHashMap::default();
        while !kinds.contains_key("INST_PATTERN_LIST")
            && let Ok(name) = self.cvc5_kind_to_string(kinds.len() as u32)
            && kinds
                .insert(
                    name.trim_start_matches("CVC5_KIND_").into(),
                    kinds.len() as i32,
                )
                .is_none()
        {}
        kinds
    }

    pub fn kind(&self, name: &'static str) -> Result<Kind> {
        let number = self.table.kinds.get().and_then(|kinds| kinds.get(name));
        number
            .map(|&number| Kind(number, name))
            .ok_or_else(|| format!("this release has no kind {name}"))
    }

    /// The objects in an array that a call has just returned.
    pub fn items(&self, array: Handle, count: usize) -> Vec<Handle> {
        let item = |index| {
            // SAFETY: the callers pass the array's own length, and it lasts until the next call of its function.
            let item = unsafe { *array.0.cast::<Handle>().add(index) };
            self.name(Some(item), || {
                format!("((void **) {})[{index}]", self.text_of(array))
            });
            item
        };
        (0..count).map(item).collect()
    }

    /// An item of an array of strings.
    pub fn string(&self, item: Handle) -> String {
        // SAFETY: the caller took it from such an array.
        unsafe { String::take(item.0.cast()) }
    }

    pub fn event(&self, event: &Event) {
        self.log
            .iter()
            .for_each(|log| log.borrow_mut().event(event));
    }

    /// Adds a line to the record, in the form that `c_api::reproducer` reads.
    pub fn record(&self, line: impl FnOnce() -> String) {
        if let (Some(log), Some(_)) = (&self.log, &self.names) {
            log.borrow_mut().record(&(line() + "\n"));
        }
    }

    /// Records a call that is about to be made, and gives the name of the object that it will return.
    fn note<R: Returned>(
        &self,
        function: &str,
        arguments: impl FnOnce(&Names) -> Vec<String>,
    ) -> String {
        let Some(names) = &self.names else {
            return String::new();
        };
        let call = format!("{function}({})", arguments(&names.borrow()).join(", "));
        let name = format!("p{}", self.named.replace(self.named.get() + 1));
        self.record(|| {
            if R::IN_C == <Handle as Returned>::IN_C {
                format!("void *{name} = {call}")
            } else {
                call
            }
        });
        name
    }

    fn name(&self, handle: Option<Handle>, name: impl FnOnce() -> String) {
        if let (Some(names), Some(handle)) = (&self.names, handle) {
            let name = name();
            names.borrow_mut().insert(handle, name);
        }
    }

    fn text_of(&self, handle: Handle) -> String {
        self.names
            .as_ref()
            .map_or(String::new(), |names| handle.text(&names.borrow()))
    }

    fn error(&self) -> Result<()> {
        let Some((has_error, message)) = self.table.errors else {
            return Ok(());
        };
        // SAFETY: cvc5's header gives the two functions these types.
        unsafe {
            if !std::mem::transmute::<usize, unsafe extern "C" fn() -> bool>(has_error)() {
                return Ok(());
            }
            Err(String::take(std::mem::transmute::<
                usize,
                unsafe extern "C" fn() -> *const c_char,
            >(message)()))
        }
    }
}
