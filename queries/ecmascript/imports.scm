; ES modules

(import_statement (import_clause) source: (_) @module) @import.group
(import_statement . source: (string) @module) @import.file
(import_statement (import_clause . (named_imports "{" . "}") .)) @import.file
((import_clause (identifier) @alias @import) (#set! name "default"))
(namespace_import (identifier) @alias) @import
(import_specifier name: _ @name alias: (_)? @alias) @import

((export_statement [(export_clause) (namespace_export)] source: (_) @module) @import.group (#set! outward))
(export_statement (export_clause (export_specifier name: _ @name alias: _? @alias) @import) source: (_))
(namespace_export _ @alias .) @import
((export_statement "*" source: (_) @module) @import.all (#set! outward))

(export_statement (export_clause (export_specifier name: (_) @value alias: _? @name) @export) !source)

((export_statement declaration: (_) @def) @extent (#set! exported))
((export_statement declaration: (_ (variable_declarator) @def)) (#set! exported))
(export_statement declaration: (_ . (variable_declarator) @def .)) @extent

((export_statement value: (_) @value) @export (#set! name "default"))
((export_statement "default" declaration: (_ name: (_) @value)) @export (#set! name "default") (#set! silent))
((export_statement
   value: [(arrow_function body: (_) @body) @def.function
           (function_expression body: (_) @body) @def.function
           (generator_function body: (_) @body) @def.function
           (class body: (_) @body) @def.class]) @extent
 (#set! name "default")
 (#set! exported))

; A dynamic import is a promise of the module, for which its brackets stand.
((call_expression function: (import) arguments: (_) @argument) @expr.literal (#set! type "Promise"))
((call_expression function: (import) arguments: (arguments . (string) @module) @expr.import) (#set! deferred))

; CommonJS

((call_expression function: (identifier) @ignore arguments: (arguments . (string) @module .)) @expr.import
 (#eq? @ignore "require")
 (#set! required))
