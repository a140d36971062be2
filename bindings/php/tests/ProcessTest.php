<?php

namespace Lmsrec\Tests;

/** Scripts that need a process of their own. */
final class ProcessTest extends InFolder
{
    private const OPEN = '$engine = Lmsrec\Engine::open(home: "home");';

    /** What a script prints that has the campus open as `$engine`. */
    private function onCampus($script, ...$flags)
    {
        $this->campus();
        file_put_contents('script.php', '<?php require_once $argv[1]; ' . self::OPEN . $script);
        return $this->outputOf([PHP_BINARY, ...$flags, 'script.php', self::PACKAGE . '/autoload.php']);
    }

    public function testAForkedChildRecordsAndRecommendsWithItsParentsEngine()
    {
        $output = $this->onCampus(<<<'PHP'
            $engine->train(model: 'markov');
            if (pcntl_fork() === 0) {
                $engine->record([Lmsrec\Record::enrolment('child', 'c7')]);
                exit($engine->recommend('child')->ids()[0]);
            }
            pcntl_wait($status);
            echo " $status ", $engine->recommend('child')->ids()[0];
            PHP);
        $this->assertSame('c8 0 c8', $output);
    }

    public function testAChildForkedDuringACallIsRefused()
    {
        $output = $this->onCampus(<<<'PHP'
            $engine->onProgress(function () use ($engine) {
                if (pcntl_fork() === 0) {
                    try {
                        $engine->status();
                    } catch (Lmsrec\Exception\ForkedException) {
                        echo 'forked';
                    }
                    pcntl_exec('/bin/true');
                }
                pcntl_wait($status);
                return false;
            });
            try {
                $engine->train();
            } catch (Lmsrec\Exception\CancelledException) {
                echo ' ', $engine->status()['counts']['learners'];
            }
            PHP);
        $this->assertSame('forked 100', $output);
    }

    public function testAPreloadScriptMayUseAnEngine()
    {
        $start = '<?php require "' . self::PACKAGE . '/preload.php"; ' . self::OPEN;
        file_put_contents('preload.php', $start . '$engine->onLog(fn () => 1); $engine->train(model: "markov");');
        $settings = ['enable_cli=1', 'preload=preload.php', 'preload_user=' . trim(shell_exec('id -un'))];
        $flags = array_map(fn ($setting) => "-dopcache.$setting", $settings);
        $this->assertSame('1', $this->onCampus('echo $engine->recommend(0)->modelVersion;', ...$flags));
    }
}
