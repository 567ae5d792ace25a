/* A git.exe for Wine that runs the machine's own git.
 *
 * Wine's pipes do not reach a Unix program, so the three streams pass through files. The working
 * folder must be on Z:, and no argument may be a path of Windows. */

#include <windows.h>

#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

typedef LONG(WINAPI *Spawn)(char *const arguments[], int waits);

static char *utf8(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

static char *unix_folder(void) {
    char *path = utf8(_wgetcwd(NULL, 0)) + strlen("Z:");
    for (char *sign = path; (sign = strchr(sign, '\\'));) *sign = '/';
    return path;
}

static void copy(FILE *from, FILE *to) {
    char bytes[65536];
    for (size_t length; (length = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, length, to);
    fclose(from);
    fclose(to);
}

int wmain(int count, wchar_t **words, wchar_t **variables) {
    char files[3][64];
    for (int stream = 0; stream < 3; stream++) {
        _setmode(stream, _O_BINARY);
        sprintf(files[stream], "/tmp/codalog-git-%lu-%lu.%d", GetCurrentProcessId(), GetTickCount(), stream);
    }
    copy(stdin, fopen(files[0], "wb"));

    char *script = "exec <\"$1\" >\"$2\" 2>\"$3\" && cd \"$4\" && shift 4 && exec env \"$@\"";
    char *arguments[1024] = {"/bin/sh", "-c", script, "sh", files[0], files[1], files[2], unix_folder()};
    int used = 8;
    for (; *variables; variables++) {
        if (!wcsncmp(*variables, L"GIT_", 4) || !wcsncmp(*variables, L"CODALOG_", 8)) {
            arguments[used++] = utf8(*variables);
        }
    }
    if (used + count >= ARRAYSIZE(arguments)) return 129;
    arguments[used++] = "git";
    for (int word = 1; word < count; word++) arguments[used++] = utf8(words[word]);
    Spawn spawn = (Spawn)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    int status = spawn(arguments, TRUE);

    copy(fopen(files[1], "rb"), stdout);
    copy(fopen(files[2], "rb"), stderr);
    for (int stream = 0; stream < 3; stream++) remove(files[stream]);
    return status;
}
