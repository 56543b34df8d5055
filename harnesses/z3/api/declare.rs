//! Makes a method of each row of the function table.

macro_rules! count {
    ($len:ident) => {
        u32
    };
}

/// One method. `$context` is how it comes by a context, if its function takes one first.
macro_rules! method {
    ($name:ident [$($context:ident)?] ($($(#$len:ident)? $argument:ident: $type:ty),*) $result:ty) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        pub fn $name(&self, $(mut $argument: $type),*) -> Result<$result> {
            let api = method!(@api self $($context)?);
            let address = api.table.0[Name::$name as usize].ok_or(Error::Missing(stringify!($name)))?;
            let spelled = (api.recording && !api.journal.borrow().muted).then(|| {
                let journal = &mut *api.journal.borrow_mut();
                let all: Vec<String> = vec![$(self.$context.spell(journal),)? $($($argument.$len().to_string(),)? $argument.before(journal)),*];
                let variable = journal.call(<$result as Output>::C, stringify!($name), &all);
                api.record(std::mem::take(&mut journal.pending));
                (variable, all)
            });
            let function: unsafe extern "C" fn(
                $(method!(@context $context),)? $($(count!($len),)? <$type as Argument>::Raw),*
            ) -> <$result as Output>::Raw =
                // SAFETY: the address is that of this function, whose signature no release has changed.
                unsafe { std::mem::transmute(address) };
            // Never called: it makes the compiler compare the signature with the header's.
            let _ = || [function, sys::$name];
            // SAFETY: each argument lives through the call. For what Z3 makes of them, see the module's opening.
            let raw = unsafe { function($(self.$context.raw(),)? $($($argument.$len() as u32,)? $argument.pass()),*) };
            let result = <$result as Output>::receive(raw);
            $(method!(@then $context self.status()?);)?
            let result = result?;
            if let Some((variable, _all)) = spelled {
                let journal = &mut *api.journal.borrow_mut();
                let mut _spelled = _all.iter().map(String::as_str);
                $(method!(@then $context _spelled.next());)?
                $($(method!(@then $len _spelled.next());)? $argument.after(journal, _spelled.next().unwrap_or_default());)*
                result.remember(journal, variable);
            }
            $(method!(@then $context result.hold(self)?);)?
            Ok(result)
        }
    };
    (@context $context:ident) => { sys::Z3_context };
    (@api $api:ident) => { $api };
    (@api $context:ident $raw:ident) => { $context.api };
    (@then $given:ident $action:expr) => { $action };
}

macro_rules! functions {
    ($($owner:ident $context:tt { $([$($name:ident)+] $arguments:tt -> $result:ty;)* })*) => {
        #[allow(non_camel_case_types)]
        enum Name { $($($($name,)+)*)* }

        /// Each function's address, if the library has it, and what the library's parameters were.
        pub struct Table(Vec<Option<usize>>, pub(super) parameters::Originals);

        impl Table {
            #[cfg(feature = "z3")]
            pub fn linked() -> Table {
                Table(vec![$($($(Some(sys::$name as *const () as usize),)+)*)*], Default::default())
            }

            pub fn loaded(library: &Library) -> Table {
                let names = [$($($(stringify!($name),)+)*)*];
                Table(names.iter().map(|name| Some(library.symbol(name)?.as_ptr() as usize)).collect(), Default::default())
            }
        }

        $(impl $owner<'_> { $($(method!($name $context $arguments $result);)+)* })*
    };
}
