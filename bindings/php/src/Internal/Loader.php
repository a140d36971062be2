<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI;
use Lmsrec\Abi;
use Lmsrec\Exception\UnavailableException;

/**
 * Finds the shared library, checks its ABI and binds its header.
 *
 * @internal
 */
final class Loader
{
    private const SCOPE = 'lmsrec';

    public static function load(?string $path): FFI
    {
        if (!extension_loaded('ffi')) {
            throw new UnavailableException(
                'lmsrec needs PHP\'s FFI extension: install it, and set extension=ffi in php.ini'
            );
        }
        return ($path === null ? self::scope() : null) ?? self::bind(self::locate($path));
    }

    /** Parses the header once for all requests, where PHP lets a preload script do so. */
    public static function preload(): void
    {
        try {
            self::load(null);
        } catch (UnavailableException $fault) {
            // The rest of the site must still start. Requests that use lmsrec get this exception.
            error_log($fault->getMessage());
            return;
        }
        $file = self::scope() === null ? tmpfile() : false;
        if ($file === false) {
            return;
        }
        fprintf($file, "#define FFI_SCOPE \"%s\"\n#define FFI_LIB \"%s\"\n", self::SCOPE, self::locate(null));
        fwrite($file, self::header());
        try {
            FFI::load(stream_get_meta_data($file)['uri']);
        } catch (FFI\Exception) {
            // PHP refuses this under opcache.preload_user. Each request then binds the header itself.
        }
    }

    private static function locate(?string $path): string
    {
        return Arena::checked($path ?? (getenv('LMSREC_LIBRARY') ?: 'liblmsrec.so.' . Abi::MAJOR), 'path');
    }

    private static function header(): string
    {
        return file_get_contents(dirname(__DIR__, 2) . '/generated/lmsrec.h');
    }

    private static function scope(): ?FFI
    {
        try {
            $ffi = FFI::scope(self::SCOPE);
        } catch (FFI\Exception) {
            return null;
        }
        self::checkAbi($ffi, 'the preloaded library');
        return $ffi;
    }

    private static function bind(string $path): FFI
    {
        try {
            // One missing symbol fails a whole header, so an old library is first asked this alone.
            $probe = FFI::cdef('uint32_t lmsrec_abi_version(void);', $path);
            self::checkAbi($probe, $path);
            return FFI::cdef(self::header(), $path);
        } catch (FFI\Exception $fault) {
            throw new UnavailableException(self::advice($fault->getMessage()), previous: $fault);
        }
    }

    private static function checkAbi(FFI $ffi, string $name): void
    {
        $version = $ffi->lmsrec_abi_version();
        [$major, $minor] = [$version >> 16, $version & 0xffff];
        if ($major !== Abi::MAJOR || $minor < Abi::MINOR) {
            throw new UnavailableException(sprintf(
                '%s has ABI %d.%d, but this package needs %4$d.%5$d or a later %4$d.x: install both from one release',
                $name,
                $major,
                $minor,
                Abi::MAJOR,
                Abi::MINOR,
            ));
        }
    }

    private static function advice(string $cause): string
    {
        if (!str_contains($cause, 'ffi.enable')) {
            return "lmsrec cannot load its library: $cause. Install liblmsrec.so." . Abi::MAJOR
                . ', or set LMSREC_LIBRARY to its path';
        }
        return sprintf(
            'PHP refuses FFI here (ffi.enable is "%s"). In php.ini, set ffi.enable=preload and opcache.preload=%s'
            . ' (and opcache.preload_user, if PHP starts as root), or else ffi.enable=true. Then restart PHP',
            ini_get('ffi.enable'),
            dirname(__DIR__, 2) . '/preload.php',
        );
    }
}
