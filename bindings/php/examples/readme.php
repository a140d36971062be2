<?php

use Lmsrec\{Engine, Record};

require (getenv('LMSREC_PHP') ?: '/usr/share/php/Lmsrec') . '/autoload.php';

$engine = Engine::open(home: 'my-home');
foreach (['ann', 'bob', 'cy', 'dee', 'eve', 'flo'] as $learner) {
    $engine->record([Record::enrolment($learner, 'algebra'), Record::enrolment($learner, 'calculus')]);
}
$engine->train(task: 'course');
$engine->record([Record::enrolment('zoe', 'algebra')]);
foreach ($engine->recommend('zoe') as $item) {
    echo "$item->id: {$item->reason->text}\n";
}
