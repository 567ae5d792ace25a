; `use` takes every name of a module, unless it lists them after `only`.

((use_statement (module_name) @module) @import.all
 (#not-match? @import.all "(?i),([\\s&]|!.*\\n)*only([\\s&]|!.*\\n)*:"))
(use_statement
  (module_name) @module
  (included_items
    [(identifier) @name @import
     (operator (operator_name) @name) @import
     (use_alias (local_name) @alias (identifier) @name) @import]))

; A name that is renamed does not also come in under its own.
((use_statement (module_name) @module (use_alias (local_name) @alias (identifier) @name) @import)
 (#set! rename))

; The prelude has the names of these modules, and must not hide those of a later `use`.
((use_statement (module_name) @module .) @import (#match? @module "^iso_(c_binding|fortran_env)$"))

((submodule_statement (module_name (name) @module) . (name)) @import.all (#set! sees_private))

(import_statement) @ignore

; Access statements. Without names, one sets the default.

((public_statement [(identifier) @value @export (operator (operator_name) @value) @export]) (#set! silent))
((private_statement [(identifier) @value @export (operator (operator_name) @value) @export])
 (#set! silent)
 (#set! private))
((private_statement) @export (#match? @export "^\\w+[\\s;]*(!.*\\s*)?$") (#set! private))
((derived_type_procedures (private_statement) @export) (#set! bindings))
[(public_statement) (private_statement)] @ignore
