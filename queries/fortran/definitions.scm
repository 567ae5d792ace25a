; Program units, types, procedures and variables.

"comment" @comment
("comment" @comment (#match? @comment "^!!") (#set! trailing_doc))

(module (module_statement (name) @name) . (_) @body) @def.module
(submodule (submodule_statement (name) @name) . (_) @body) @def.module

; Nothing can call these, and their variables are local.
([(program) (block_data)] @def.function (#set! private))
(program (program_statement (name) @name) . (_) @body) @def
(block_data (block_data_statement (name) @name) . (_) @body) @def

; The preprocessor puts one of these around an included text that is no program unit.
([(module (module_statement (name) @_name)) (program (program_statement (name) @_name))] @def
 (#eq? @_name "$included")
 (#set! name ""))

; Procedures

(subroutine (subroutine_statement name: (_) @name) . (_) @body) @def.function
(function (function_statement name: (_) @name) . (_) @body) @def.function
((entry_statement name: (_) @name) @def.function (#set! outward))
(preproc_function_def name: (_) @name parameters: (_) @ignore) @def.macro

; The parameters of an `entry` are declared by the procedure around it.
(subroutine_statement (parameters (identifier) @name @def.parameter))
(function_statement (parameters (identifier) @name @def.parameter))
(entry_statement (parameters) @ignore)

; The result is a variable, which has the function's name unless `result` gives it another.
((function_statement type: (_)? @type name: (_) @name @def.variable) @_header
 (#not-match? @_header "(?i)\\bresult\\s*\\(")
 (#set! hoisted))
((function_statement type: (_)? @type (function_result (identifier) @name @def.variable)) (#set! hoisted))
((function_statement name: (_) @name) @return @expr.name (#set! silent))
(function_statement (function_result (identifier) @name)) @expr.name

([(subroutine (subroutine_statement (procedure_qualifier "elemental")))
  (function (function_statement (procedure_qualifier "elemental")))] @def
 (#set! elemental))

; An interface block declares procedures whose bodies are external, or in a submodule.
((interface [(subroutine) (function)] @def) (#set! declaration))
((interface (interface_statement) @_header [(subroutine) (function)] @def)
 (#not-match? @_header "(?i)^abstract")
 (#set! extern))
([(subroutine (subroutine_statement (procedure_qualifier "module")))
  (function (function_statement (procedure_qualifier "module")))] @def
 (#set! separate))
((module_procedure (module_procedure_statement name: (_) @name) . (_) @body) @def.function (#set! separate))

; A generic stands for the procedures in its block.
((interface
   (interface_statement [(name) (assignment) (defined_io_procedure) (operator)] @name) @def.function) @extent
 (#set! forward))
(interface_statement (operator (operator_name) @name)) @def
(interface (interface_statement) @def . (_) @body)
(interface (interface_statement) @def (procedure_statement (method_name) @value))
(interface
  (interface_statement) @def
  [(subroutine (subroutine_statement name: (_) @value)) (function (function_statement name: (_) @value))])
((interface
   [(subroutine (subroutine_statement name: (_) @expr.name))
    (function (function_statement name: (_) @expr.name))])
 (#set! silent))

; Derived types

(derived_type_definition (derived_type_statement (type_name) @name) . (_) @body) @def.class
(derived_type_definition (derived_type_statement (base_type_specifier (identifier) @base))) @def
((derived_type_definition (derived_type_statement (access_specifier "public"))) @def (#set! exported))
((derived_type_definition (derived_type_statement (access_specifier "private"))) @def (#set! private))
(derived_type_statement (derived_type_parameter_list) @ignore)

; `self%parent%f()` is the parent's `f`.
((base_type_specifier (identifier) @name) @def.field @value @expr.super (#set! hidden))

((derived_type_procedures
   (procedure_statement
     [(method_name) @name (binding (binding_name) @name (method_name) @value)] @def.method) @extent)
 (#set! forward))
((derived_type_procedures (procedure_statement (procedure_interface) @value (_) @def))
 (#set! abstract))
((procedure_statement (procedure_attribute "nopass") (_) @def) (#set! static))

((generic_statement (binding_list (binding_name) @name (method_name) @value)) @def.function (#set! forward))
((derived_type_procedures (generic_statement) @def) (#set! generic_binding))

; A generic binding names other bindings, which a plain name would not find.
((derived_type_procedures (generic_statement (binding_list (method_name) @expr.name))) (#set! silent))

; Variables. Several statements may each say something about one, in any order.

((variable_declaration
   type: (_) @type
   [(identifier) @name
    (sized_declarator . (identifier) @name)
    (coarray_declarator . [(identifier) @name (sized_declarator . (identifier) @name)])
    (_ left: [(identifier) @name (sized_declarator . (identifier) @name)])] @def.variable) @extent
 (#set! hoisted))
((variable_group (identifier) @name @def.variable) (#set! hoisted))
((variable_modification (type_qualifier "optional") (identifier) @name @def.variable)
 (#set! optional))
((variable_declaration (type_qualifier "optional") (_) @def) (#set! optional))
[(variable_modification (identifier) @ignore) (parameter_assignment . (identifier) @ignore)]

(enumerator_statement [(identifier) @name (init_declarator left: (_) @name)] @def.constant)

; An integer constant may be a kind, which only its value tells. So its `@type` is no type at all.
((variable_declaration
   type: (intrinsic_type) @_type
   (type_qualifier "parameter") @type
   (init_declarator left: (identifier) right: (_) @value) @def)
 (#match? @_type "(?i)^integer$"))

; These name external procedures, unless they are parameters.
([(variable_modification (type_qualifier "external") (identifier) @name @def.variable)
  (variable_declaration (type_qualifier "external") (_) @def)]
 (#set! external_procedure)
 (#set! hidden))
((variable_declaration type: (procedure) @_type (_) @def)
 (#not-match? @_type "(?i)\\bpointer\\b")
 (#set! external_procedure)
 (#set! hidden))

([(variable_declaration (type_qualifier "public") (_) @def)
  (variable_declaration (procedure (procedure_attribute "public")) (_) @def)
  (procedure_statement (procedure_attribute "public") (_) @def)
  (generic_statement (access_specifier "public")) @def]
 (#set! exported))
([(variable_declaration (type_qualifier "private") (_) @def)
  (variable_declaration (procedure (procedure_attribute "private")) (_) @def)
  (procedure_statement (procedure_attribute "private") (_) @def)
  (generic_statement (access_specifier "private")) @def]
 (#set! private))

; The rank of an array. Each pattern overrides those for fewer dimensions.

([(sized_declarator . (identifier) @name (size)) @def.variable
  (variable_declaration (type_qualifier (argument_list)) (_) @def)]
 (#set! hoisted)
 (#set! type "$array1"))
([(sized_declarator (size . (_) . (_))) @def
  (variable_declaration (type_qualifier (argument_list . (_) . (_))) (_) @def)]
 (#set! type "$array2"))
([(sized_declarator (size . (_) . (_) . (_))) @def
  (variable_declaration (type_qualifier (argument_list . (_) . (_) . (_))) (_) @def)]
 (#set! type "$array3"))
([(sized_declarator (size . (_) . (_) . (_) . (_))) @def
  (variable_declaration (type_qualifier (argument_list . (_) . (_) . (_) . (_))) (_) @def)]
 (#set! type "$array4"))
([(sized_declarator (size . (_) . (_) . (_) . (_) . (_))) @def
  (variable_declaration (type_qualifier (argument_list . (_) . (_) . (_) . (_) . (_))) (_) @def)]
 (#set! type "$array5"))
([(sized_declarator (size . (_) . (_) . (_) . (_) . (_) . (_))) @def
  (variable_declaration
    (type_qualifier (argument_list . (_) . (_) . (_) . (_) . (_) . (_)))
    (_) @def)]
 (#set! type "$array6"))
([(sized_declarator (size . (_) . (_) . (_) . (_) . (_) . (_) . (_))) @def
  (variable_declaration
    (type_qualifier (argument_list . (_) . (_) . (_) . (_) . (_) . (_) . (_)))
    (_) @def)]
 (#set! type "$array7"))
([(sized_declarator (size (assumed_rank))) @def
  (variable_declaration (type_qualifier (argument_list (assumed_rank))) (_) @def)]
 (#set! type "$array"))

(variable_declaration (type_qualifier "parameter") (init_declarator) @def.constant)

; Constructs with names of their own

[(block_construct) (associate_statement) (select_type_statement) (select_rank_statement)] @scope
(type_statement) @scope

(association name: (_) @name selector: (_) @value) @def.variable
(selector (pointer_association_statement . (identifier) @name . (_) @value)) @def.variable
((select_type_statement
   (selector [(identifier) @name @value (pointer_association_statement . (identifier) @name . (_) @value)])
   (type_statement type: (_) @type) @def.variable)
 (#set! narrowing))

; Fortran has no aliases and no type parameters, so the prelude marks its own with a `$`.

((module (module_statement (name) @_name)) @def (#eq? @_name "$prelude") (#set! transparent))
((module (variable_declaration (identifier) @def.type)) (#match? @def.type "^\\$"))
([(save_statement (identifier) @name @def.type_parameter)
  (derived_type_parameter_list (identifier) @name @def.type_parameter)]
 (#match? @name "^\\$"))
