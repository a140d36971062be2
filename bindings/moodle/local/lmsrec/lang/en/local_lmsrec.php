<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

/**
 * The English strings.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

$string['cachedef_shown'] = 'The recommendations that have been shown in this session';
$string['check:accuracy'] = 'Recommender accuracy';
$string['check:accuracy:beaten'] = '{$a->task}: the model scored {$a->score}, so a simple method that scored {$a->baseline} serves instead.';
$string['check:accuracy:none'] = 'There is too little data to measure it yet.';
$string['check:accuracy:ok'] = '{$a->task}: {$a->score}, against {$a->baseline} for the best simple method.';
$string['check:backlog'] = 'Recommender backlog';
$string['check:backlog:backfill'] = 'The site\'s history is being read: {$a->percent}% of the log so far.';
$string['check:backlog:ok'] = 'Events waiting: {$a->events}. Erasures waiting: {$a->erasures}. Lists due: {$a->lists}.';
$string['check:backlog:slow'] = 'Work has been waiting for {$a->wait}. Events: {$a->events}. Erasures: {$a->erasures}. Check that cron runs on the working node, and that the library loads there.';
$string['check:device'] = 'Recommender device';
$string['check:device:cpu'] = 'Training runs on the CPU.';
$string['check:device:cuda'] = 'Training runs on the GPU.';
$string['check:device:failed'] = 'Training failed: {$a->error}';
$string['check:device:none'] = 'Nothing has been trained yet.';
$string['check:device:unused'] = 'The CUDA build is loaded, but training ran on the CPU. Run "lmsrec-cuda doctor" on the working node.';
$string['check:library'] = 'Recommender library';
$string['check:library:failed'] = 'Lists are not being refreshed on {$a->node}: {$a->error}';
$string['check:library:notlive'] = 'Live mode cannot work on this web server, so stored lists are shown: {$a->error}';
$string['check:library:ok'] = 'Version {$a->version} works on {$a->node}.';
$string['check:library:waiting'] = 'Cron has not run on the working node yet.';
$string['check:modelage'] = 'Recommender model age';
$string['check:modelage:none'] = 'There is no model yet. Meanwhile, lists go by simple counts and the order of each course.';
$string['check:modelage:ok'] = 'The oldest model was trained {$a->age} ago.';
$string['check:modelage:overdue'] = 'A model that is due was last trained {$a->age} ago. Check the training task.';
$string['class:caption'] = '{$a->learners} learners have recommendations here. A row counts those who have it among the first {$a->top} of a list, and those who have dismissed it.';
$string['class:empty'] = 'Nobody here has recommendations yet. They appear a few minutes after learners are enrolled.';
$string['class:title'] = 'Class recommendations';
$string['count:activity'] = 'Study events';
$string['count:assessments'] = 'Course totals';
$string['count:concepts'] = 'Activities or competencies';
$string['count:courses'] = 'Courses';
$string['count:enrolments'] = 'Enrolment events';
$string['count:feedback'] = 'Feedback events';
$string['count:learners'] = 'Learners';
$string['device:auto'] = 'The GPU if there is one';
$string['device:cpu'] = 'The CPU';
$string['device:cuda'] = 'The GPU, or fail';
$string['dismissed'] = '“{$a}” will not be suggested again.';
$string['list:courses'] = 'Courses for you';
$string['list:next'] = 'Study next';
$string['list:review'] = 'Worth revisiting';
$string['lmsrec:view'] = 'See one\'s own recommendations';
$string['lmsrec:viewclass'] = 'See what a class is recommended';
$string['lmsrec:viewothers'] = 'Get any user\'s recommendations through web services';
$string['lmsrec:viewstatus'] = 'See the recommender\'s status and report';
$string['model:auto'] = 'Full model';
$string['model:ease'] = 'Taken together';
$string['model:markov'] = 'What follows';
$string['model:popular'] = 'Most popular';
$string['model:syllabus'] = 'Syllabus order';
$string['notinterested'] = 'Not interested';
$string['pluginname'] = 'lmsrec recommender';
$string['preferences:restore'] = 'Allow what I have dismissed to be suggested again ({$a})';
$string['preferences:takepart'] = 'Recommend courses and activities to me';
$string['preferences:takepart_desc'] = 'Recommendations come from the enrolments, activity and grades of you and other learners, and are made on this site\'s own servers. If you turn them off, the recommender erases its records of you and keeps no new ones. Your courses and grades are not affected.';
$string['preferences:title'] = 'Recommendation preferences';
$string['privacy:cache'] = 'A copy of the history, in a file on one of the site\'s own servers, from which models are trained and lists are made. It also names the teachers of each course.';
$string['privacy:dismissal'] = 'The recommendations that a user is not interested in.';
$string['privacy:erasure'] = 'Erasures that have yet to reach the cache.';
$string['privacy:field:courseid'] = 'The course.';
$string['privacy:field:itemid'] = 'The course, activity or competency.';
$string['privacy:field:items'] = 'What is recommended, and why.';
$string['privacy:field:itemtype'] = 'Whether it is a course, an activity or a competency.';
$string['privacy:field:kind'] = 'What happened, such as an enrolment, a view or a grade.';
$string['privacy:field:objectid'] = 'The record that the event is about, such as an enrolment or a forum post.';
$string['privacy:field:retracted'] = 'Whether it no longer holds, and is about to be deleted.';
$string['privacy:field:score'] = 'The grade, from 0 to 1.';
$string['privacy:field:seconds'] = 'How long a quiz attempt or an exchange with a teacher took.';
$string['privacy:field:state'] = 'A detail, such as whether an activity was completed or failed.';
$string['privacy:field:timecreated'] = 'When it was recorded.';
$string['privacy:field:timemodified'] = 'When the lists were made.';
$string['privacy:field:timeoccurred'] = 'When it happened.';
$string['privacy:field:userid'] = 'The user.';
$string['privacy:history'] = 'A user\'s enrolments, activity, grades and responses to recommendations.';
$string['privacy:list'] = 'What is recommended to a user.';
$string['privacy:optout'] = 'Whether the user has turned recommendations off.';
$string['privacy:outbox'] = 'Recent events that have yet to be added to the history.';
$string['privacy:path:cache'] = 'Cache';
$string['privacy:path:dismissal'] = 'Not interested';
$string['privacy:path:erasure'] = 'Erasures in progress';
$string['privacy:path:history'] = 'History';
$string['privacy:path:list'] = 'Recommendations';
$string['privacy:path:outbox'] = 'Recent events';
$string['reason:concept:alsotook:named'] = 'Learners who studied “{$a}” also studied this';
$string['reason:concept:available'] = 'Suggested for you';
$string['reason:concept:follows:named'] = 'Often studied after “{$a}”';
$string['reason:concept:longago'] = 'It has been a while';
$string['reason:concept:lowscore'] = 'Your score has room to improve';
$string['reason:concept:needednext'] = 'What comes next builds on this';
$string['reason:concept:nextincourse:named'] = 'Comes after “{$a}”';
$string['reason:concept:prerequisitesmet:named'] = 'Unlocked by “{$a}”';
$string['reason:concept:startofcourse'] = 'A good place to start';
$string['reason:concept:trending'] = 'Popular lately';
$string['reason:concept:unfinished'] = 'You have started this';
$string['reason:course:alsotook:named'] = 'Learners who took “{$a}” also took this';
$string['reason:course:available'] = 'Open for you to join';
$string['reason:course:follows:named'] = 'Often taken after “{$a}”';
$string['reason:course:sameteacher:named'] = 'Has a teacher from “{$a}”';
$string['reason:course:sametopic:named'] = 'On the same subject as “{$a}”';
$string['reason:course:trending'] = 'Popular lately';
$string['setting:budget'] = 'Training time';
$string['setting:budget_desc'] = 'About the longest that training one model may take. 0 sets no limit.';
$string['setting:concepts'] = 'Recommend in a course';
$string['setting:concepts_desc'] = 'A competency is recommended only if it is linked to an activity. Changing this rebuilds the cache and the models.';
$string['setting:device'] = 'Train on';
$string['setting:device_desc'] = 'A GPU needs the CUDA build of the library.';
$string['setting:home'] = 'Cache folder';
$string['setting:home_desc'] = 'A folder on the working node\'s local disk, which cron can write and the web server does not serve. If this is empty, the cache is in Moodle\'s data folder, which must then not be on a network file system.';
$string['setting:library'] = 'Path to the library';
$string['setting:library_desc'] = 'Leave this empty for the one that the lmsrec package installs. To train on a GPU, give the path of the CUDA build.';
$string['setting:lists'] = 'Recommendations';
$string['setting:lists_desc'] = 'The Recommendations block shows them. Its own settings say where.';
$string['setting:live'] = 'Make lists in web requests';
$string['setting:live_desc'] = 'Every web server then needs the library, and a PHP that may use FFI in web requests. Where it cannot, stored lists are shown.';
$string['setting:livelibrary'] = 'Path to the library on web servers';
$string['setting:livelibrary_desc'] = 'Leave this empty for the preloaded one, or the one that the lmsrec package installs. Do not use the CUDA build.';
$string['setting:livemode'] = 'Live mode';
$string['setting:livemode_desc'] = 'Without it, a learner\'s lists change at the next cron run.';
$string['setting:machine'] = 'Working node';
$string['setting:machine_desc'] = 'One machine keeps the cache, trains the models and makes the lists, all in cron.';
$string['setting:node'] = 'Host name';
$string['setting:node_desc'] = 'If cron runs on several machines, name one, as the "hostname" command does. Naming another has it take over, by rebuilding the cache from the database.';
$string['setting:staffroles'] = 'Staff roles';
$string['setting:staffroles_desc'] = 'Administrators, and those with one of these roles anywhere, get recommendations but are not learned from. Those with one in a course are its teachers.';
$string['setting:threads'] = 'CPU threads';
$string['setting:threads_desc'] = '0 uses every core.';
$string['status:cache'] = 'In the cache';
$string['status:feedback'] = 'Of {$a->shown} recommendations shown, {$a->opened}% were opened, {$a->taken}% taken up and {$a->dismissed}% dismissed.';
$string['status:method'] = 'Method';
$string['status:model'] = 'Version {$a->version}, trained on {$a->time} with {$a->learners} learners and {$a->items} items.';
$string['status:rebuild'] = 'Rebuild the cache';
$string['status:rebuild_done'] = 'The working node will rebuild the cache from the database. Learners keep their lists meanwhile.';
$string['status:report'] = 'Open the full report';
$string['status:retrain'] = 'Train again';
$string['status:retrain_done'] = 'The models will be trained when the training task next runs.';
$string['status:score'] = 'NDCG@10 (higher is better)';
$string['status:serves'] = '(in use)';
$string['status:title'] = 'Recommender status';
$string['task:concept'] = 'Within courses';
$string['task:course'] = 'Courses';
$string['task:recheck'] = 'Recheck what changes without an event';
$string['task:sync'] = 'Feed the recommender and refresh lists';
$string['task:train'] = 'Train the recommender';
$string['type:activity'] = 'Activity';
$string['type:competency'] = 'Competency';
$string['unavailable'] = 'That recommendation is no longer available.';
$string['undo'] = 'Undo';
