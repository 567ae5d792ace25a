; The methods by which `fmt` and `log` make text of a value.

((call_expression function: (selector_expression) @_function arguments: (_ (_) @object @implicit))
 (#match? @_function "^(fmt\\.(Sp|P)rint|log\\.(Print|Fatal|Panic))(ln)?$")
 (#set! calls "Error"))
((call_expression function: (selector_expression) @_function arguments: (_ . (_) (_) @object @implicit))
 (#any-of? @_function "fmt.Fprint" "fmt.Fprintln")
 (#set! calls "Error"))
((call_expression
   function: (selector_expression) @_function
   arguments: (_ . [(interpreted_string_literal) (raw_string_literal)] @value @format.percent) @arguments)
 (#match? @_function "^(fmt\\.(Sprint|Print|Error)|log\\.(Print|Fatal|Panic)|[tb]\\.(Error|Fatal|Log))f$"))
((call_expression
   function: (selector_expression) @_function
   arguments: (_ . (_) . [(interpreted_string_literal) (raw_string_literal)] @value @format.percent) @arguments)
 (#eq? @_function "fmt.Fprintf"))
