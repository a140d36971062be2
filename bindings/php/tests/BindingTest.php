<?php

namespace Lmsrec\Tests;

use Lmsrec\{Learner, Library, LogLevel, Record, Request, Status};
use Lmsrec\Exception\{CancelledException, ClosedException, LmsrecException};

final class BindingTest extends InFolder
{
    private function thrownBy($call)
    {
        try {
            $call();
        } catch (\Throwable $thrown) {
            return $thrown;
        }
        $this->fail('nothing was thrown');
    }

    public function testEveryStatusHasItsExceptionAndANewOneTheBase()
    {
        foreach (array_slice(Status::cases(), 1) as $status) {
            $this->assertSame($status, LmsrecException::of($status->value, 'why')->status);
        }
        $newer = LmsrecException::of(99, 'why');
        $this->assertSame([null, 99], [$newer->status, $newer->getCode()]);
    }

    public function testWhatCWouldMisreadIsRefused()
    {
        $engine = $this->campus();
        $calls = [
            fn () => $engine->recommend("1\0"),
            fn () => $engine->recommend(1, new Request(deny: ["c1\0x"])),
            fn () => $engine->record([Record::activity('a', 'k', pauses: 1 << 32)]),
            fn () => new Request(top: 0),
        ];
        foreach ($calls as $call) {
            $this->assertInstanceOf(LmsrecException::class, $this->thrownBy($call));
        }
        $this->assertSame(0, $engine->status()['counts']['activity']);
    }

    public function testIdsInOptionsMayBeIntegers()
    {
        $engine = $this->campus();
        $engine->record([Record::enrolment(1, 7), Record::enrolment(2, 7)]);
        $this->assertSame(1, $engine->erase(learners: [1], course: 7)['events']);
        $this->assertSame('7', $engine->report(output: 'report.html', course: 7)['course']);
    }

    public function testListsOutliveTheirEngineWhichFreesItsFiles()
    {
        $lists = $this->campus()->recommendMany([0, '1']);
        $this->assertFileDoesNotExist('home/cache.sqlite-wal');
        $this->assertSame(['c3', 'c4'], [$lists->get(0)->ids()[0], $lists->get(1)->ids()[0]]);
    }

    public function testACallbackMayThrowOrClose()
    {
        [$engine, $own] = [$this->campus(), new \LogicException()];
        $engine->onProgress(fn () => throw $own);
        $this->assertSame($own, $this->thrownBy($engine->train(...)));
        $engine->onProgress(fn () => $engine->close());
        $this->assertInstanceOf(CancelledException::class, $this->thrownBy($engine->train(...)));
        $this->assertInstanceOf(ClosedException::class, $this->thrownBy($engine->status(...)));
    }

    public function testALogCallbackMayThrow()
    {
        [$engine, $own, $levels] = [$this->campus(), new \LogicException(), []];
        $engine->onLog(function ($level) use (&$levels, $own) {
            $levels[] = $level;
            throw $own;
        });
        $this->assertSame($own, $this->thrownBy(fn () => $engine->train(model: 'markov')));
        $engine->onLog(null);
        $this->assertSame(2, $engine->train(model: 'markov', fresh: true)['version']);
        $this->assertSame([LogLevel::Info], $levels);
    }

    public function testMemoryDoesNotGrowWithCalls()
    {
        $engine = $this->campus();
        $after = function ($calls) use ($engine) {
            for ($n = 0; $n < $calls; $n++) {
                $guest = new Learner(history: [Record::enrolment(null, 'c1')], allow: ['c2', 'c3']);
                $engine->onProgress(fn () => true);
                $engine->recommendEach([$guest], new Request(deny: ['c3']))->get(0);
            }
            gc_collect_cycles();
            return memory_get_usage();
        };
        $warm = $after(20);
        $this->assertLessThan(2000, $after(1000) - $warm);
    }

    public function testAnotherAbiAMissingLibraryAndARefusalSayWhatToDo()
    {
        file_put_contents('other.c', 'unsigned lmsrec_abi_version(void) { return 99 << 16; }');
        $this->outputOf(['cc', '-shared', '-fPIC', 'other.c', '-o', 'other.so']);
        $message = fn ($path) => $this->thrownBy(fn () => Library::load($path))->getMessage();
        $this->assertStringContainsString('has ABI 99.0', $message("$this->folder/other.so"));
        $this->assertStringContainsString('LMSREC_LIBRARY', $message("$this->folder/none.so"));
        $script = 'require $argv[1]; try { Lmsrec\Library::load(); } catch (Exception $e) { echo $e->getMessage(); }';
        $refused = $this->outputOf([PHP_BINARY, '-d', 'ffi.enable=0', '-r', $script, self::PACKAGE . '/autoload.php']);
        $this->assertStringContainsString('opcache.preload=', $refused);
    }

    public function testTheReadmesLinesRun()
    {
        $readme = file_get_contents(self::PACKAGE . '/../../README.md');
        $this->assertSame(1, preg_match('/^```php\n(.*?)^```$/ms', $readme, $block));
        file_put_contents('readme.php', $block[1]);
        $output = $this->outputOf([PHP_BINARY, 'readme.php'], ['LMSREC_PHP' => self::PACKAGE]);
        $this->assertSame("calculus: Often follows algebra\n", $output);
    }
}
