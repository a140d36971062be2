<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use Lmsrec\Exception\InvalidArgumentException;

/**
 * Turns the arguments of a JSON call into its options.
 *
 * @internal
 */
final class Options
{
    private const OBJECTS = ['settings', 'map'];

    /**
     * @param array<mixed> $arguments Named arguments, perhaps after one array of the same.
     * @param list<string> $ids The options that hold ids, which may be given as integers.
     */
    public static function json(array $arguments, array $ids = []): string
    {
        if (is_array($arguments[0] ?? null)) {
            $first = array_shift($arguments);
            $arguments += $first;
        }
        if (array_filter(array_keys($arguments), 'is_int') !== []) {
            throw new InvalidArgumentException('give options as named arguments, or as one array with their names');
        }
        $options = [];
        foreach ($arguments as $name => $value) {
            if ($value !== null) {
                // PHP has one empty array, and JSON has two.
                $isObject = in_array($name, self::OBJECTS, true) && $value === [];
                $options[$name] = $isObject ? new \stdClass() : self::plain($value, $name, in_array($name, $ids));
            }
        }
        try {
            return json_encode((object) $options, JSON_THROW_ON_ERROR);
        } catch (\JsonException $fault) {
            throw new InvalidArgumentException("the options are not JSON: {$fault->getMessage()}", previous: $fault);
        }
    }

    private static function plain(mixed $value, string $name, bool $isId): mixed
    {
        return match (true) {
            is_array($value) => array_map(static fn (mixed $own): mixed => self::plain($own, $name, $isId), $value),
            is_string($value), $isId && is_int($value) => Arena::checked($value, $name),
            $value instanceof \UnitEnum => strtolower($value->name),
            default => $value,
        };
    }
}
