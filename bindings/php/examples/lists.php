<?php

// Imports a folder of CSV files, trains, and prints every learner's ten best courses.
//
//     php lists.php HOME [FOLDER]
//
// Without FOLDER it uses the model that HOME has already.

declare(strict_types=1);

use Lmsrec\{Engine, Progress, Request, Stage, Task};
use Lmsrec\Exception\LmsrecException;

require(getenv('LMSREC_PHP') ?: dirname(__DIR__)) . '/autoload.php';

if ($argc < 2 || $argc > 3) {
    fwrite(STDERR, "usage: $argv[0] HOME [FOLDER]\n");
    exit(1);
}

try {
    $engine = Engine::open(home: $argv[1]);
    if ($argc === 3) {
        $engine->onProgress(function (Progress $progress): void {
            if ($progress->stage === Stage::Training && $progress->done === 0) {
                fwrite(STDERR, "epoch $progress->epoch\n");
            }
        });
        $engine->import(paths: [$argv[2]]);
        fwrite(STDERR, json_encode($engine->train(task: Task::Course)) . "\n");
    }
    $lists = $engine->recommendAll(new Request(task: Task::Course, top: 10));
    echo "learner\trank\titem\n";
    foreach ($lists as $list) {
        foreach ($list as $index => $item) {
            printf("%s\t%d\t%s\n", $list->learner, $index + 1, $item->id);
        }
    }
} catch (LmsrecException $error) {
    fwrite(STDERR, "error {$error->getCode()}: {$error->getMessage()}\n");
    exit(1);
}
