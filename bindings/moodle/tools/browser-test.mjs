// Walks a learner, a teacher and a manager through a site that fill.php has just filled. It changes that site.
// SCREENSHOTS names a folder for pictures.
import assert from 'node:assert/strict';
import {after, afterEach, test} from 'node:test';
import {browser, logIn, php, placeBlock, require, runTask} from './session.mjs';

placeBlock(1);
['sync', 'train', 'sync'].forEach(runTask);
const [learner, teacher, manager, stranger] = await Promise.all(['learner1', 'teacher2', 'manager1', null].map(logIn));
const block = learner.locator('.block_lmsrec');
const courseId = (name) => php(`echo $DB->get_field('course', 'id', ['shortname' => '${name}']);`);
const current = courseId('Data Structures');

/** Loads a page as the learner, and gives the names in one list. */
async function list(kind) {
    await learner.goto(kind === 'courses' ? '/my/' : `/course/view.php?id=${current}`);
    return block.locator(`[data-list=${kind}] a`).allTextContents();
}

const photograph = (page, name) => process.env.SCREENSHOTS && page.screenshot({path: `${process.env.SCREENSHOTS}/${name}.png`});

/** Checks a part of a page with axe, and takes a picture. */
async function inspect(page, selector, name) {
    await page.waitForLoadState('networkidle');
    await page.evaluate(require('axe-core').source);
    const {violations} = await page.evaluate((part) => window.axe.run(part, {runOnly: ['wcag2a', 'wcag2aa']}), selector);
    assert.deepEqual(violations.map((violation) => `${violation.id}: ${violation.nodes[0].html}`), []);
    await photograph(page, name);
}

afterEach(() => assert.deepEqual([learner, teacher, manager].flatMap((page) => page.faults.splice(0)), []));
after(() => browser.close());

test('a learner logs in, and sees courses with images and reasons', async () => {
    const page = await logIn(null);
    await page.goto('/login/index.php', {waitUntil: 'networkidle'});
    await page.fill('#username', 'learner1');
    await page.fill('#password', 'Campus-pass1!');
    await page.click('#loginbtn');
    await page.getByRole('heading', {name: 'Courses for you'}).waitFor();

    assert.deepEqual((await list('courses')).slice(0, 2).sort(), ['Databases', 'Web Development']);
    assert.match(await block.locator('[data-region=reason]').first().textContent(), /Data Structures|Python/);
    await inspect(learner, '.block_lmsrec', 'dashboard');
    const loaded = await block.locator('li img').evaluateAll((images) => images.map((image) => image.naturalWidth > 0));
    assert.ok(loaded.length > 0 && loaded.every(Boolean));
});

test('opening an activity changes the list after cron', async () => {
    php(`set_user_preference('drawer-open-block', 1, $DB->get_field('user', 'id', ['username' => 'learner1']));`);
    const [first] = await list('next');
    assert.equal(first, 'Common mistakes');
    assert.equal((await list('review'))[0], 'Check your understanding');
    await inspect(learner, '.block_lmsrec', 'course');

    await block.getByRole('link', {name: first}).click();
    await learner.waitForURL(/mod\/page\/view/);
    runTask('sync');
    assert.deepEqual((await list('next')).slice(0, 2), ['Case study', 'Project']);
});

test('a course that is dismissed by keyboard stays away, unless that is undone', async () => {
    const [first] = await list('courses');
    const dismiss = async () => {
        await block.getByRole('link', {name: first}).focus();
        await learner.keyboard.press('Tab');
        await learner.keyboard.press('Enter');
        await learner.getByRole('alert').filter({hasText: first}).waitFor();
    };
    await dismiss();
    await learner.getByRole('link', {name: 'Undo'}).click();
    await dismiss();
    assert.ok(!(await list('courses')).includes(first));
    runTask('sync');
    assert.ok(!(await list('courses')).includes(first));
});

test('a course that is hidden vanishes before cron', async () => {
    const [first] = await list('courses');
    php(`course_change_visibility(${courseId(first)}, false);`);
    const names = await list('courses');
    assert.ok(!names.includes(first));
    assert.equal(names.length, 4);
});

test('a course named like a script shows as text', async () => {
    const name = '<script>alert("x")</script>';
    php(`$DB->set_field('course', 'fullname', '${name}', ['id' => ${courseId((await list('courses'))[0])}]);`);
    assert.equal((await list('courses'))[0], name);
    await block.getByRole('button', {name}).click();
    await learner.getByRole('alert').filter({hasText: name}).waitFor();
});

test('teachers and managers have their pages', async () => {
    await teacher.goto(`/course/view.php?id=${current}`);
    await teacher.goto(await teacher.locator('.block_lmsrec a[href*="class.php"]').getAttribute('href'));
    assert.ok(await teacher.locator('#region-main tbody tr').count() > 3);
    await inspect(teacher, '#region-main', 'class');

    await manager.goto('/local/lmsrec/status.php');
    assert.match(await manager.locator('#region-main').textContent(), /against .* for the best simple method/);
    await inspect(manager, '#region-main', 'status');
    await manager.getByRole('link', {name: 'Open the full report'}).click();
    await manager.getByRole('heading').first().waitFor();
    assert.match(manager.url(), /report\.php/);
    await photograph(manager, 'report');
});

test('pages and actions check the login, the capability and the session key', async () => {
    const names = await list('courses');
    const dismiss = `respond.php?courseid=0&id=${courseId(names[0])}&response=dismissed`;
    const get = (page, path) => page.request.get(`/local/lmsrec/${path}`);
    const refuses = async (page, path, why) => assert.match(await (await get(page, path)).text(), why, path);
    for (const path of [dismiss, 'preferences.php', 'status.php', 'report.php', `class.php?id=${current}`]) {
        assert.match((await get(stranger, path)).url(), /login\/index\.php/);
    }
    for (const path of ['status.php', 'report.php', `class.php?id=${current}`]) {
        await refuses(learner, path, /nopermissions|accessdenied/);
    }
    await refuses(learner, `${dismiss}&sesskey=wrong`, /invalidsesskey/);
    await refuses(manager, 'status.php?action=rebuild&sesskey=wrong', /invalidsesskey/);
    await manager.goto('/my/');
    await refuses(manager, `status.php?action=rebuild&sesskey=${await manager.evaluate('M.cfg.sesskey')}`, /nopermissions/);
    assert.deepEqual(await list('courses'), names);
});

test('a learner opts out', async () => {
    await learner.goto('/user/preferences.php');
    await learner.getByRole('link', {name: 'Recommendation preferences'}).click();
    await inspect(learner, '#region-main', 'preferences');
    await learner.getByRole('checkbox', {name: 'Recommend courses'}).uncheck();
    await learner.getByRole('button', {name: 'Save changes'}).click();
    await learner.waitForURL(/user\/preferences/);
    await list('courses');
    assert.equal(await block.count(), 0);
});
