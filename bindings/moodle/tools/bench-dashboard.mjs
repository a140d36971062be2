// Times the dashboard of two learners on a filled site, turn by turn: one has the block, and one has not.
// They swap halfway, so that their courses make no difference.
import {browser, logIn, php, placeBlock, site} from './session.mjs';

const ROUNDS = 150;
const names = ['learner2', 'learner3'];
const pages = await Promise.all(names.map(logIn));
const times = {with: [], without: []};

placeBlock(0);
for (const owner of [0, 1]) {
    const id = php(`$page = new moodle_page();
        $page->set_context(context_user::instance($DB->get_field('user', 'id', ['username' => '${names[owner]}'])));
        $page->blocks->add_region('content', false);
        $page->blocks->add_block('lmsrec', 'content', -1, false, 'my-index');
        echo $DB->get_field('block_instances', 'MAX(id)', []);`);
    for (let round = -10; round < ROUNDS; round++) {
        for (const [index, page] of pages.entries()) {
            const cookie = (await page.context().cookies()).map(({name, value}) => `${name}=${value}`).join('; ');
            const start = performance.now();
            const html = await (await fetch(`${site}/my/`, {headers: {cookie}})).text();
            const time = performance.now() - start;
            if (html.includes('data-list="courses"') !== (index === owner)) {
                throw new Error(`${names[index]} has the wrong dashboard`);
            }
            if (round >= 0) {
                times[index === owner ? 'with' : 'without'].push(time);
            }
        }
    }
    php(`blocks_delete_instance($DB->get_record('block_instances', ['id' => ${id}]));`);
}
await browser.close();

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const [slow, fast] = [median(times.with), median(times.without)];
console.log(`median ${fast.toFixed(1)} ms without the block, ${slow.toFixed(1)} ms with it: +${(100 * (slow / fast - 1)).toFixed(1)}%`);
