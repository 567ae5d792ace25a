; Types

(class_declaration "class" name: (_) @name) @def.class
(class_declaration "interface" name: (_) @name) @def.interface
(class_declaration (modifiers (class_modifier "enum")) "class" @base) @def.enum
(class_declaration [(class_body) (enum_class_body)] @body) @def
(enum_entry (identifier) @name (class_body)? @body) @def.variant
(type_alias type: (_) @name "=" (_) @type) @def.type

; An enum extends `Enum<itself>` without saying so. Its keyword and its body stand for the two types.
((class_declaration
   (modifiers (class_modifier "enum"))
   "class" @expr.generic
   (enum_class_body) @argument @expr.this)
 (#set! type "Enum"))

; An object is its own instance, and the members of a companion are also those of its class.
((object_declaration name: (_) @name (class_body)? @body) @def.class (#set! singleton))
((companion_object name: (_)? @name (class_body)? @body) @def.class
 (#set! singleton)
 (#set! transparent))
((companion_object !name) @def (#set! name "Companion"))

; Java reaches an object through this field.
((object_declaration "object" @def.field @type @expr.this) (#set! name "INSTANCE") (#set! hidden))

[(class_declaration
   (_ (delegation_specifier
        [(type) @base (constructor_invocation . (_) @base) (explicit_delegation . (_) @base)])))
 (object_declaration
   (_ (delegation_specifier
        [(type) @base (constructor_invocation . (_) @base) (explicit_delegation . (_) @base)])))
 (companion_object
   (_ (delegation_specifier
        [(type) @base (constructor_invocation . (_) @base) (explicit_delegation . (_) @base)])))] @def

(type_parameter (identifier) @name (type)? @type) @def.type_parameter
(type_constraint (identifier) @name (type) @type) @def.type_parameter

; Functions

(function_declaration name: (_) @name (function_body)? @body) @def.function
(function_declaration (function_value_parameters) ":" . (_) @type) @def
((function_declaration [(user_type) (nullable_type) (parenthesized_type)] @owner . name: (_)) @def
 (#set! extension))
((function_declaration [(function_value_parameters) (type)] .) @def (#set! abstract))

; A data class has a `copy` that nobody writes.
((class_modifier "data") @def.method @type @expr.this (#set! name "copy") (#set! hidden))
((primary_constructor) @def.constructor (#set! name "constructor") (#set! hidden))
((secondary_constructor "constructor" @name (block)? @body) @def.constructor)

(function_body "=" (expression) @return)
(return_expression !label (expression) @value) @return
(lambda_literal (expression) @return .)

; Parameters

(function_value_parameters (parameter (identifier) @name (type) @type) @def.parameter)
(function_value_parameters (parameter) @def.parameter . "=" . (_) @value)
((function_value_parameters
   (parameter_modifiers (parameter_modifier "vararg")) . (parameter) @def.parameter)
 (#set! variadic)
 (#set! type "Array"))
(setter (identifier) @name @def.variable (type)? @type)

; The parser sees `context(name: Type)` as the annotation `@ontext<name, Type>`.
((_ (modifiers
      (annotation
        (user_type (type_arguments (_) @name @def.variable . "," @_colon . (_) @type))))) @within
 (#eq? @_colon ":")
 (#set! hidden))
((annotation "@" @_start (user_type (identifier) @ignore)) (#eq? @_start "c"))

(lambda_parameters (variable_declaration (identifier) @name (type)? @type) @def.parameter)
(lambda_parameters (multi_variable_declaration) @pattern @def.parameter)
((lambda_literal "{" @def.parameter . (statement))
 (#set! name "it")
 (#set! optional)
 (#set! hidden) (#set! implicit))

; A parameter of the primary constructor is also one of the class: initialisers see it, and its place
; tells a destructuring declaration its type. With `val` or `var` the name is a property's instead.

(class_parameter (identifier) @name (type) @type ("=" (_) @value)?) @def.parameter
((class_parameter (identifier) @name @def.parameter (type) @type ("=" (_) @value)?) (#set! member))
((class_parameter ["val" "var"] (identifier) @def.parameter) (#set! unlisted))
((class_parameter ["val" "var"] (identifier) @name (type) @type) @def.field (#set! member))
((class_parameter (modifiers (parameter_modifier "vararg")) (identifier) @def.parameter) @def.parameter @def
 (#set! variadic)
 (#set! type "Array"))

; Properties and variables

[(block) (for_statement) (when_expression) (catch_block) (setter)] @scope

(property_declaration (variable_declaration (identifier) @name (type)? @type)) @def.variable
(property_declaration (multi_variable_declaration) @pattern) @def.variable
(property_declaration "=" . (_) @value) @def
(property_declaration ["val" "var"] . (variable_declaration) (getter (function_body "=" (_) @value))) @def
((property_declaration (property_delegate (_) @value)) @def (#set! via "getValue"))
(property_declaration (modifiers (property_modifier))) @def.constant

; A property is a function too if it has code, or waits for some.
((property_declaration (getter (function_body))) @def.function (#set! property) (#set! getter))
((property_declaration (setter (function_body))) @def.function (#set! property) (#set! setter))
(property_declaration "=" . (_) @return [(getter (function_body)) (setter (function_body))])
([(class_declaration "interface" (class_body (property_declaration) @def.function))
  (property_declaration (modifiers (inheritance_modifier "abstract"))) @def.function]
 (#set! property))

; An extension property is a function that is called by being read.
((property_declaration [(user_type) (nullable_type)] @owner . (variable_declaration)) @def.function
 (#set! extension)
 (#set! property))

(when_subject (variable_declaration (identifier) @name (type)? @type) @def.variable (expression) @value)
(catch_block (identifier) @name @def.variable (type) @type)
((for_statement
   [(variable_declaration (identifier) @name (type)? @type) (multi_variable_declaration) @pattern] @def.variable
   . "in" . (_) @value)
 (#set! via "iterator next"))

(assignment left: [(identifier) (navigation_expression)] @pattern right: (_) @value) @assign
(unary_expression argument: [(identifier) (navigation_expression)] @pattern operator: ["++" "--"]) @assign

; Smart casts: where a test has passed, or after a failed one has left, a variable has the tested type.
; One test can narrow both the rest of a condition and a branch, so its keyword stands for the former.

((if_expression
    condition: [(is_expression left: (identifier) @name "is" right: (_) @type) @def.variable
                (binary_expression
                  (is_expression left: (identifier) @name "is" right: (_) @type) @def.variable)
                (binary_expression
                  (binary_expression
                    (is_expression left: (identifier) @name "is" right: (_) @type) @def.variable))] @_test
    . ")" . (_) @within)
 (#not-match? @_test "\\|\\|")
 (#set! narrowing))

([(binary_expression
    left: [(is_expression left: (identifier) @name "is" @def.variable right: (_) @type)
           (binary_expression
             left: (is_expression left: (identifier) @name "is" @def.variable right: (_) @type)
             "&&")]
    "&&") @within
  (binary_expression
    left: (is_expression left: (identifier) @name "!is" right: (_) @type) @def.variable
    "||"
    right: (_) @within)
  (if_expression
    condition: [(is_expression left: (identifier) @name "!is" right: (_) @type) @def.variable
                (binary_expression
                  "||"
                  right: (is_expression left: (identifier) @name "!is" right: (_) @type) @def.variable)]
    . ")" .
    [(return_expression) (throw_expression) (block [(return_expression) (throw_expression)] .)])
  (when_expression
    (when_subject [(identifier) @name (variable_declaration (identifier) @name)])
    (when_entry . (type_test "is" (_) @type) @def.variable . "->") @within)
  (when_entry . (is_expression left: (identifier) @name "is" right: (_) @type) @def.variable . "->") @within
  (block (as_expression left: (identifier) @name "as" right: (_) @type) @def.variable)]
 (#set! narrowing))

; The parser sees the `if` of a guard as a comma.
((when_expression
   (when_subject [(identifier) @name (variable_declaration (identifier) @name)])
   (when_entry . (type_test "is" (_) @type) @def.variable . "," @_guard) @within)
 (#eq? @_guard "i")
 (#set! narrowing))

((call_expression
   . (identifier) @_check
   (value_arguments
     . (value_argument (is_expression left: (identifier) @name "is" right: (_) @type) @def.variable)))
 (#any-of? @_check "check" "require")
 (#set! narrowing))

; Modifiers

["line_comment" "block_comment"] @comment

([(class_declaration (modifiers (visibility_modifier "private")))
  (object_declaration (modifiers (visibility_modifier "private")))
  (function_declaration (modifiers (visibility_modifier "private")))
  (property_declaration (modifiers (visibility_modifier "private")))
  (secondary_constructor (modifiers (visibility_modifier "private")))
  (class_parameter (modifiers (visibility_modifier "private")))
  (type_alias (modifiers (visibility_modifier "private")))] @def
 (#set! private))

((modifiers (annotation [(user_type) @name (constructor_invocation . (user_type) @name)]) @decorator)
 (#match? @decorator "^@"))
((modifiers (annotation) @decorator)
 (#match? @decorator "^@([\\w.]+\\.)?((Parameterized|Repeated)?Test|TestFactory|TestTemplate)\\b")
 (#set! test))
