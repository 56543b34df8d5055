//! What the calls of one run share: the table of functions and, in a run for a reproducer, the trace.

use super::{
    Call, Condition, Functions, Output, ReplyKind, Result, Returned, Scalar, Step, Traced, Value,
    Variable,
};
use crate::harnesses::Log;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// A type for which `foreign_functions!` makes methods.
pub trait Caller {
    /// The session, whose functions must come from the same `foreign_functions!` as the methods.
    fn session(&self) -> &Session<'_>;

    /// Runs after each call, and fails if the solver reported an error in it.
    fn last_error(&self) -> Result<()> {
        Ok(())
    }
}

/// Makes calls without asking for an error after each. The functions that ask are called through it.
pub struct Unchecked<'a>(pub &'a Session<'a>);

impl Caller for Unchecked<'_> {
    fn session(&self) -> &Session<'_> {
        self.0
    }
}

/// A run's log, in a form that a driver and a `Session` can both write to.
pub struct SharedLog<'a, E>(RefCell<&'a mut dyn Log<E>>);

impl<'a, E> SharedLog<'a, E> {
    pub fn new(log: &'a mut dyn Log<E>) -> Self {
        SharedLog(RefCell::new(log))
    }

    pub fn event(&self, event: &E) {
        self.0.borrow_mut().event(event);
    }
}

/// A `SharedLog` without its parameter for the type of events.
trait TraceLog {
    fn append(&self, line: &str);
}

impl<E> TraceLog for SharedLog<'_, E> {
    fn append(&self, line: &str) {
        self.0.borrow_mut().record(line);
    }
}

/// The C variables of a trace.
#[derive(Default)]
pub struct Variables {
    count: u32,
    /// The number of the last variable that `declare` made.
    last_declared: u32,
    /// Where each object was last put, by its C type and address.
    objects: FxHashMap<(&'static str, usize), Value>,
    /// Declarations that the trace is yet to get.
    declarations: Vec<Step>,
}

impl Variables {
    fn fresh(&mut self, c_type: &str) -> Variable {
        self.count += 1;
        Variable {
            number: self.count,
            c_type: c_type.into(),
        }
    }

    /// Puts a value in a new variable, and gives that.
    pub fn declare(&mut self, c_type: &str, value: Value) -> Value {
        let variable = self.fresh(c_type);
        let name = Value::Variable(variable.number);
        self.last_declared = variable.number;
        self.declarations.push(Step::Declare(variable, value));
        name
    }

    /// Notes that `place` holds an object. Numbers and texts need no place, since C can write them.
    pub fn bind(&mut self, returned: Returned, place: Value) {
        if let Returned::Object { c_type, address } = returned
            && address != 0
        {
            self.objects.insert((c_type, address), place);
        }
    }

    pub fn value_of(&self, returned: Returned) -> Value {
        match returned {
            Returned::Nothing => Value::Null,
            Returned::Value(value) => value,
            Returned::Object { c_type, address } => {
                let place = self.objects.get(&(c_type, address));
                place.cloned().unwrap_or(Value::Null)
            }
        }
    }
}

/// The result of the last recorded call that had one.
struct LastResult {
    variable: Value,
    /// `None` for an object.
    value: Option<Value>,
}

/// Holds the table of functions for one run, and records the run's calls if it is for a reproducer. In any other run,
/// each method that records does nothing and calls no closure.
pub struct Session<'a> {
    functions: &'a Functions,
    log: Option<&'a dyn TraceLog>,
    recording: Cell<bool>,
    variables: RefCell<Variables>,
    last: RefCell<Option<LastResult>>,
}

impl<'a> Session<'a> {
    pub fn new<E>(functions: &'a Functions, log: &'a SharedLog<'_, E>) -> Session<'a> {
        Session {
            log: Some(log),
            recording: Cell::new(log.0.borrow().recording()),
            ..Session::without_log(functions)
        }
    }

    pub fn without_log(functions: &'a Functions) -> Session<'a> {
        Session {
            functions,
            log: None,
            recording: Cell::new(false),
            variables: RefCell::default(),
            last: RefCell::default(),
        }
    }

    #[inline]
    pub fn functions(&self) -> &'a Functions {
        self.functions
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recording.get()
    }

    /// Makes calls that a reproducer is not to make.
    #[inline]
    pub fn unrecorded<T>(&self, calls: impl FnOnce() -> T) -> T {
        let before = self.recording.replace(false);
        let result = calls();
        self.recording.set(before);
        result
    }

    /// Appends a step to the trace.
    pub fn record(&self, step: impl FnOnce() -> Step) {
        if let (true, Some(log)) = (self.is_recording(), self.log) {
            let line = serde_json::to_string(&step()).expect("a step has a form in JSON");
            log.append(&(line + "\n"));
        }
    }

    /// Marks the start of the program's call with this index.
    pub fn begin(&self, index: usize) {
        self.record(|| Step::Begin(index));
    }

    /// Records a C statement of the harness's own, without its semicolon.
    pub fn statement(&self, code: impl FnOnce() -> String) {
        self.record(|| Step::Statement(code()));
    }

    /// Records that the number or text which the last call returned is part of the solver's reply.
    pub fn observe(&self, subject: ReplyKind) {
        self.record(|| {
            let last = self.last.borrow();
            let Some(LastResult {
                variable,
                value: Some(value),
            }) = &*last
            else {
                panic!("the last call returned no number or text");
            };
            Step::Observed(subject, Condition::Equal(variable.clone(), value.clone()))
        });
    }

    /// Records a C condition that holds if the solver has given the same reply as now.
    pub fn observe_that(&self, subject: ReplyKind, condition: impl FnOnce() -> String) {
        self.record(|| Step::Observed(subject, Condition::Code(condition())));
    }

    /// The variable that holds the last result, for use in recorded code.
    pub fn last_result(&self) -> Value {
        let last = self.last.borrow();
        last.as_ref()
            .map_or(Value::Null, |last| last.variable.clone())
    }

    /// The variable that holds a handle, for use in recorded code.
    pub fn variable(&self, handle: impl Scalar) -> Value {
        handle.value(&self.variables.borrow())
    }

    /// Copies an array that a call has returned. A reproducer copies it at the same point, before the solver reuses it.
    ///
    /// # Safety
    /// `array` must point to `count` items, unless `count` is 0.
    pub unsafe fn items<S: Scalar>(&self, array: *const S::Raw, count: usize) -> Vec<S> {
        let item = |index| {
            // SAFETY: the caller vouches for the array, and a scalar has the layout of its raw type.
            let item = unsafe { *array.cast::<S>().add(index) };
            self.record(|| {
                let place = format!("(({} *) {})[{index}]", S::C_TYPE, self.variable(array));
                let variables = &mut *self.variables.borrow_mut();
                let variable = variables.fresh(S::C_TYPE);
                variables.bind(item.identity(), Value::Variable(variable.number));
                Step::Declare(variable, Value::Code(place))
            });
            item
        };
        (0..count).map(item).collect()
    }

    /// Makes a call that returns an array and writes its length to an output parameter, and copies the array. With a
    /// subject, the length is recorded as part of the solver's reply.
    ///
    /// # Safety
    /// `call` must give an array of the length that it writes.
    pub unsafe fn sized_array<S: Scalar>(
        &self,
        subject: Option<ReplyKind>,
        call: impl FnOnce(&mut [usize]) -> Result<*const S::Raw>,
    ) -> Result<Vec<S>> {
        let mut length = [0];
        let array = call(&mut length)?;
        if let Some(subject) = subject {
            let output = Value::Variable(self.variables.borrow().last_declared);
            self.observe_that(subject, || format!("{output}[0] == {}", length[0]));
        }
        // SAFETY: the caller vouches for the length.
        Ok(unsafe { self.items(array, length[0]) })
    }

    /// Records a call that is about to be made. Only `foreign_functions!` uses it.
    #[cold]
    pub fn before_call<R: Output>(&self, function: &str, arguments: &[&dyn Traced]) -> Call {
        let variables = &mut *self.variables.borrow_mut();
        let arguments = arguments
            .iter()
            .map(|argument| argument.before_call(variables));
        let call = Call {
            function: function.into(),
            arguments: arguments.collect(),
            result: (R::c_type() != "void").then(|| variables.fresh(&R::c_type())),
        };
        for declaration in variables.declarations.drain(..) {
            self.record(|| declaration);
        }
        self.record(|| Step::Call(call.clone()));
        call
    }

    /// Notes the objects that a recorded call gave. Only `foreign_functions!` uses it.
    #[cold]
    pub fn after_call(&self, call: Call, arguments: &[&dyn Traced], result: Returned) {
        let variables = &mut *self.variables.borrow_mut();
        for (argument, passed) in arguments.iter().zip(&call.arguments) {
            argument.after_call(variables, passed);
        }
        let Some(Variable { number, .. }) = call.result else {
            return;
        };
        let variable = Value::Variable(number);
        let value = match result {
            Returned::Value(value) => Some(value),
            object => {
                variables.bind(object, variable.clone());
                None
            }
        };
        self.last.replace(Some(LastResult { variable, value }));
    }
}
