<?php
// The calls and definitions among the tokens of PHP's own parser, which also tells a keyword from a name.

const NAMES = [T_STRING, T_NAME_QUALIFIED, T_NAME_FULLY_QUALIFIED, T_NAME_RELATIVE];
const DECLARERS = [T_FUNCTION, T_CLASS, T_INTERFACE, T_TRAIT, T_ENUM];
const MODIFIERS = [T_PUBLIC, T_PROTECTED, T_PRIVATE, T_VAR, T_READONLY];

/** Whether the name at `$at` is called, and not just made into a closure by `f(...)`. */
function isCalled(array $tokens, int $at): bool
{
    if ($tokens[$at - 1]->is(T_NEW)) {
        return !in_array(strtolower($tokens[$at]->text), ['self', 'parent']);
    }
    // `new $this->class()` reads the name of its class.
    if ($tokens[$at - 3]->is(T_NEW) && $tokens[$at - 2]->is(T_VARIABLE)) {
        return false;
    }
    return $tokens[$at + 1]->is('(') && !($tokens[$at + 2]->is(T_ELLIPSIS) && $tokens[$at + 3]->is(')'));
}

function isDefined(array $tokens, int $at): bool
{
    $before = $tokens[$at - 1]->is('&') ? $at - 2 : $at - 1;
    if ($tokens[$before]->is(DECLARERS)) {
        return !$tokens[$before - 1]->is([T_USE, ',', '{']) || $tokens[$at + 1]->is(['(', '{']);
    }
    // Only a constant or an enum's case is a bare name that is given a value.
    if ($tokens[$at + 1]->is('=')) {
        return !$tokens[$before]->is([T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR, '(']);
    }
    return $tokens[$before]->is(T_CASE) && $tokens[$at + 1]->is(';');
}

/** `set(int $value) { ... }` in a property is a hook. */
function isHook(array $tokens, int $at): bool
{
    $isParameter = $tokens[$at + 2]->is(T_VARIABLE) ? $tokens[$at + 4]->is(['{', T_DOUBLE_ARROW]) : true;
    return $tokens[$at]->text === 'set' && $tokens[$at - 1]->is(['{', '}', ';', T_FINAL]) && $isParameter;
}

function printRows(string $file, array $tokens): void
{
    $attributeDepth = 0;
    $isProperty = false;
    $depth = 0;
    $anonymousDepths = [];
    foreach ($tokens as $at => $token) {
        if ($token->is(T_CLASS) && !$tokens[$at + 1]->is(T_STRING)) {
            $anonymousDepths[] = $depth;
        } elseif ($token->is(['{', T_DOLLAR_OPEN_CURLY_BRACES])) {
            $depth++;
        } elseif ($token->is('}') && end($anonymousDepths) === --$depth) {
            array_pop($anonymousDepths);
        }

        if ($token->is(T_ATTRIBUTE) || ($attributeDepth > 0 && $token->is(['[', '(']))) {
            $attributeDepth++;
        } elseif ($attributeDepth > 0 && $token->is([']', ')'])) {
            $attributeDepth--;
        } elseif ($token->is(MODIFIERS)) {
            $isProperty = true;
        } elseif ($token->is([T_FUNCTION, T_CONST, T_CLASS, ';'])) {
            $isProperty = false;
        } elseif ($token->is(T_VARIABLE) && $isProperty && !$anonymousDepths) {
            $isProperty = false;
            echo "$file\t$token->line\tdef\t", substr($token->text, 1), "\n";
        } elseif ($token->is(NAMES) && $attributeDepth !== 1) {
            $name = basename(strtr($token->text, '\\', '/'));
            if (isDefined($tokens, $at)) {
                echo "$file\t$token->line\tdef\t$name\n";
            } elseif (isCalled($tokens, $at) && !isHook($tokens, $at)) {
                echo "$file\t$token->line\tcall\t$name\n";
            }
        }
    }
}

while (($line = fgets(STDIN)) !== false) {
    $file = rtrim($line, "\n");
    try {
        $tokens = @PhpToken::tokenize(file_get_contents("$argv[1]/$file"), TOKEN_PARSE);
    } catch (CompileError $error) {
        echo "$file\t0\terror\t", json_encode($error->getMessage()), "\n";
        continue;
    }
    $code = array_filter($tokens, fn ($token) => !$token->isIgnorable());
    // Every token then has the neighbours that are asked for.
    $margin = array_fill(0, 4, new PhpToken(ord(';'), ';'));
    printRows($file, [...$margin, ...$code, ...$margin]);
}
