<?php

// For opcache.preload, or to be required by the script that it names. Preloaded code may use FFI in
// web requests under the default ffi.enable=preload.

declare(strict_types=1);

require_once __DIR__ . '/autoload.php';

(static function (): void {
    foreach (['generated', 'src', 'src/Exception', 'src/Internal'] as $folder) {
        foreach (preg_grep('/\.php$/', scandir(__DIR__ . "/$folder")) as $file) {
            require_once __DIR__ . "/$folder/$file";
        }
    }
    Lmsrec\Internal\Loader::preload();
})();
