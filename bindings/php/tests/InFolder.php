<?php

namespace Lmsrec\Tests;

use Lmsrec\{Engine, Record};
use PHPUnit\Framework\TestCase;

/** A test in an empty working folder. */
abstract class InFolder extends TestCase
{
    protected const PACKAGE = __DIR__ . '/..';

    protected $folder;

    protected function setUp(): void
    {
        $this->folder = trim(shell_exec('mktemp -d'));
        chdir($this->folder);
    }

    protected function tearDown(): void
    {
        chdir(self::PACKAGE);
        exec('rm -rf ' . escapeshellarg($this->folder));
    }

    /** 100 learners, each of whom takes three of 20 courses in order. */
    protected function campus()
    {
        $engine = Engine::open(home: 'home');
        $enrol = fn ($n) => Record::enrolment(intdiv($n, 3), 'c' . (intdiv($n, 3) + $n % 3) % 20);
        $engine->record(array_map($enrol, range(0, 299)));
        return $engine;
    }

    /** What a program prints, which must succeed. */
    protected function outputOf(array $command, array $environment = [])
    {
        $streams = [1 => ['pipe', 'w'], 2 => ['redirect', 1]];
        $process = proc_open($command, $streams, $pipes, null, $environment + getenv());
        $output = stream_get_contents($pipes[1]);
        $this->assertSame(0, proc_close($process), $output);
        return $output;
    }
}
