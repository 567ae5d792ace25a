; What C++ adds to the expressions and types of C.

(this) @expr.this
((namespace_identifier) @expr.name (#set! type_only))

; The grammar nests `a::b::c` to the right, so a path has the rest of it as its value.
(qualified_identifier scope: (_) @object name: (_) @value) @expr.path
(qualified_identifier !scope name: (_) @value) @expr.same
(qualified_identifier name: [(field_identifier) (operator_name)] @expr.name)
((call_expression function: (qualified_identifier !scope name: (identifier) @expr.name)) (#set! from_root))

(field_expression
  argument: (_) @object
  field: [(template_method name: (_) @name) (dependent_name (template_method name: (_) @name))]) @expr.member
((field_expression operator: "->" field: [(field_identifier) (template_method) (dependent_name)])
 @expr.member
 (#set! via "operator->?"))
(field_expression field: (qualified_identifier) @value) @expr.same
(call_expression function: (field_expression field: (template_method arguments: (_) @type_arguments)))
  @expr.call

[(template_type name: (_) @object arguments: (_) @arguments)
 (template_function name: (_) @object arguments: (_) @arguments)] @expr.generic
[(dependent_type (_) @value) (dependent_name (_) @value) (class_specifier name: (_) @value !body)] @expr.same
(decltype (_) @value) @expr.type_of
(type_descriptor type: (_) @type declarator: (abstract_function_declarator parameters: (_) @arguments))
  @expr.signature
(abstract_function_declarator parameters: (_ (parameter_declaration type: (_) @value) @expr.same))

(lambda_expression) @expr.lambda
(lambda_expression declarator: (_ (trailing_return_type (_) @type))) @expr.lambda
((binary_expression left: (identifier) @value operator: "+" right: (identifier)) @expr.same
 (#set! via "operator+"))
(parameter_pack_expansion) @expr.spread
((co_await_expression argument: (_) @value) @expr.same (#set! via "await_resume"))

; The parser sees the launch of a CUDA kernel as `kernel[+blocks, threads](x)`.
((call_expression function: (subscript_expression argument: (_) @callee indices: (_) @_launch) @expr.unknown)
 @expr.call
 (#match? @_launch "^<"))

; `f<T>()` reads as the type of a function. It is a call where no such type can stand: in `sizeof`, and
; where a template of the standard library takes a value.
(sizeof_expression
  type: (type_descriptor type: (_) @callee declarator: (abstract_function_declarator parameters: (_) @arguments))
  @expr.call)
((template_type
   name: (_) @_template
   arguments: (_ . (type_descriptor
     type: (_) @callee
     declarator: (abstract_function_declarator parameters: (_) @arguments)) @expr.call))
 (#any-of? @_template "bitset" "bool_constant" "conditional" "conditional_t" "enable_if" "enable_if_t"
                      "make_index_sequence"))
((template_type
   name: (_) @_template
   arguments: (_ (type_descriptor
     type: (_) @callee
     declarator: (abstract_function_declarator parameters: (_) @arguments)) @expr.call .))
 (#any-of? @_template "array" "integral_constant" "ratio" "span"))
; For any other template, only its declaration tells. What is named there may run.
(template_argument_list
  (type_descriptor
    type: [(qualified_identifier) (template_type) (type_identifier)] @text.tokens
    declarator: (abstract_function_declarator)))

; Construction

(new_expression
  type: [(type_identifier) (qualified_identifier) (template_type)] @callee
  arguments: (_)? @arguments) @expr.new
(compound_literal_expression
  type: [(type_identifier) (qualified_identifier) (template_type)] @callee
  value: (_) @arguments) @expr.new
((declaration
   type: [(type_identifier) (qualified_identifier) (template_type)] @callee
   declarator: (init_declarator
     declarator: (identifier)
     value: [(argument_list) (initializer_list)] @arguments @expr.new) @_declarator)
 (#not-match? @_declarator "^\\w+\\s*="))

; In `Lock lock(mutex, name());` the arguments read as the parameters of a prototype.
(compound_statement
  (declaration
    type: [(type_identifier) (qualified_identifier) (template_type)] @callee
    declarator: (function_declarator declarator: (identifier) parameters: (_) @arguments @expr.new)))
(compound_statement
  (declaration
    declarator: (function_declarator
      declarator: (identifier)
      parameters: (parameter_list
        (parameter_declaration
          type: [(type_identifier) (qualified_identifier) (template_type)] @callee
          declarator: [(abstract_function_declarator parameters: (_) @arguments)
                       (parenthesized_declarator) @arguments]) @expr.call))))

(compound_statement
  (function_definition
    !type
    declarator: (function_declarator declarator: (identifier) @callee parameters: (_) @arguments) @expr.call))

; In an initialiser list, a capitalised name is taken for a base class.
(field_initializer . (field_identifier) @expr.name)
((field_initializer . (field_identifier) @expr.name)
 (#not-match? @expr.name "^[A-Z]\\w*[a-z0-9]$")
 (#set! on_this))
((field_initializer . [(field_identifier) (template_method) (qualified_identifier)] @callee . (_) @arguments)
 @expr.call
 (#match? @callee "^[A-Z]\\w*[a-z0-9]$|[:<]"))
(field_initializer (template_method name: (_) @name) @expr.name)

(call_expression function: (primitive_type) @type) @expr.cast
((call_expression function: (template_function name: (_) @_cast arguments: (_ (_) @type)) @expr.unknown)
 @expr.cast
 (#any-of? @_cast "static_cast" "dynamic_cast" "const_cast" "reinterpret_cast"))
((template_function name: (_) @ignore)
 (#any-of? @ignore "static_cast" "dynamic_cast" "const_cast" "reinterpret_cast"))

; Literals, which tell overloads apart.

([(string_literal) (raw_string_literal) (concatenated_string)] @expr.literal (#set! type "char*"))
((char_literal) @expr.literal (#set! type "char"))
([(true) (false) (unary_expression operator: "!")] @expr.literal
 (#set! type "bool"))
((binary_expression operator: _ @_sign) @expr.literal
 (#any-of? @_sign "==" "!=" "<" ">" "<=" ">=" "&&" "||")
 (#set! type "bool"))
((number_literal) @expr.literal (#match? @expr.literal "^-?(0[xX][0-9a-fA-F']+|[0-9']+)$") (#set! type "int"))
((number_literal) @expr.literal (#match? @expr.literal "\\.[0-9eE+-]*$") (#set! type "double"))
((number_literal) @expr.literal (#match? @expr.literal "\\..*[fF]$") (#set! type "float"))
((sizeof_expression) @expr.literal (#set! type "size_t"))

; Raising and catching

(throw_statement (_) @use.raise)
(catch_clause parameters: (_ (parameter_declaration type: (_) @use.catch)))
