; Classes, modules, methods and variables.

"comment" @comment

; A module can be mixed in, which makes it an interface here. In the body of either, `self` is the class.
((class name: (_) @name body: (_)? @body) @def.class (#set! class_method))
((module name: (_) @name body: (_)? @body) @def.interface (#set! class_method))
[(class name: (scope_resolution scope: (_)? @owner name: (_) @name))
 (module name: (scope_resolution scope: (_)? @owner name: (_) @name))] @def
(class superclass: (superclass [(constant) (scope_resolution)] @base)) @def

([(class (_ (call !receiver method: (_) @_mixer (argument_list [(constant) (scope_resolution)] @base))))
  (module (_ (call !receiver method: (_) @_mixer (argument_list [(constant) (scope_resolution)] @base))))] @def
 (#any-of? @_mixer "include" "prepend" "extend"))

; Methods

(method name: (_) @name body: (_)? @body) @def.function
((method name: (identifier) @_name) @def.constructor (#eq? @_name "initialize"))
(singleton_method name: (_) @name body: (_)? @body) @def.function
(singleton_method object: [(constant) (scope_resolution)] @owner) @def
([(singleton_method) @def (singleton_class body: (_ (method) @def))] (#set! static) (#set! class_method))

(alias name: (identifier) @name) @def.function
(alias name: (simple_symbol) @symbol) @def.function
((call !receiver method: (_) @_definer arguments: (_ . (simple_symbol) @symbol)) @def.function
 (#any-of? @_definer "alias_method" "define_method"))

; An attribute's reader gives the instance variable of its name.
((call !receiver method: (_) @_definer arguments: (_ (simple_symbol) @symbol @def.function))
 (#any-of? @_definer "attr" "attr_reader" "attr_accessor" "attr_writer"))
((call !receiver method: (_) @_definer arguments: (_ (simple_symbol) @symbol @return @expr.name))
 (#any-of? @_definer "attr" "attr_reader" "attr_accessor")
 (#set! name "@{}")
 (#set! on_this)
 (#set! silent))

((call !receiver method: (_) @_access arguments: (_ (method) @def)) (#eq? @_access "private") (#set! private))
((body_statement (identifier) @_access (method) @def) (#eq? @_access "private") (#set! private))

(return (argument_list . (_) @value .)) @return
(method body: (body_statement) @tail @return)
(singleton_method body: (body_statement) @tail @return)
(method "=" body: (_) @return)

; Parameters

[(method_parameters (identifier) @name @def.parameter)
 (lambda_parameters (identifier) @name @def.parameter)
 (block_parameters (identifier) @name @def.parameter)
 (destructured_parameter (identifier) @name @def.parameter)
 (optional_parameter name: (_) @name value: (_) @value) @def.parameter
 (keyword_parameter name: (_) @name value: (_)? @value) @def.parameter]
((splat_parameter name: (_) @name) @def.parameter (#set! variadic))
((keyword_parameter) @def.parameter (#set! keyword_only))
((hash_splat_parameter name: (_) @name) @def.parameter (#set! variadic_keywords))
((block_parameter name: (_) @name) @def.parameter (#set! optional))

; Variables. One at the top of a file is seen by no other file.

([(assignment left: [(identifier) (left_assignment_list)] @pattern right: (_) @value)
  (operator_assignment left: (identifier) @pattern "||=" right: (_) @value)
  (for pattern: (_) @pattern)
  (exception_variable (identifier) @pattern)
  (as_pattern name: (_) @pattern)] @def.variable
 (#set! private))
([(array_pattern (identifier) @pattern @def.variable)
  (find_pattern (identifier) @pattern @def.variable)
  (in_clause pattern: (identifier) @pattern @def.variable)
  (keyword_pattern value: (identifier) @pattern @def.variable)
  (keyword_pattern key: (hash_key_symbol) @name !value) @def.variable]
 (#set! private))
(rescue exceptions: (_ . (_) @type .) variable: (exception_variable) @def)

([(assignment left: [(instance_variable) (class_variable)] @pattern right: (_) @value)
  (operator_assignment
    left: [(instance_variable) (class_variable)] @pattern "||=" right: (_) @value)] @def.field
 (#set! member))
((assignment left: (global_variable) @pattern right: (_) @value) @def.variable (#set! global))
[(assignment left: (constant) @pattern right: (_) @value)
 (operator_assignment left: (constant) @pattern "||=" right: (_) @value)
 (assignment left: (scope_resolution !scope name: (_) @name) right: (_) @value)] @def.constant
(assignment left: (scope_resolution scope: (_) @owner) @def.extension)
(assignment left: (scope_resolution scope: (_) name: (_) @name @def.constant))

(operator_assignment left: (_) @pattern) @assign
(assignment left: (call) @pattern) @assign
