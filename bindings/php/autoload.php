<?php

// Loads the package without Composer.

declare(strict_types=1);

spl_autoload_register(static function (string $class): void {
    if (!str_starts_with($class, 'Lmsrec\\')) {
        return;
    }
    foreach (['src', 'generated'] as $folder) {
        $file = __DIR__ . "/$folder" . strtr(substr($class, strlen('Lmsrec')), '\\', '/') . '.php';
        if (is_file($file)) {
            require_once $file;
            return;
        }
    }
});
