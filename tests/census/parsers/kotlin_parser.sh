#!/bin/sh
# Runs KotlinParser.java with the compiler's jar.
home=${KOTLIN_HOME:?set it to the folder that holds lib/kotlin-compiler.jar}
exec java --sun-misc-unsafe-memory-access=allow -Dstdout.encoding=UTF-8 \
    -cp "$home/lib/kotlin-compiler.jar" KotlinParser.java "$1"
