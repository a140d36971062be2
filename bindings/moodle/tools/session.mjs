// A headless Chromium, logged in to the test site that fill.php has filled.
import {execFileSync} from 'node:child_process';
import {createRequire} from 'node:module';

// Unlike import, this looks in NODE_PATH.
export const require = createRequire(import.meta.url);
const moodle = process.env.MOODLE_DIR;

/** Runs PHP code in the site, as its administrator, and gives what it prints. */
export const php = (code) =>
    execFileSync('php', ['-r', `require $argv[1]; ${code}`, new URL('site.php', import.meta.url).pathname], {encoding: 'utf8'});

/** Runs one of the plugin's tasks through Moodle's own command. */
export const runTask = (name) =>
    execFileSync('php', [`${moodle}/admin/cli/scheduled_task.php`, `--execute=\\local_lmsrec\\task\\${name}`], {encoding: 'utf8'});

export const site = php('echo $CFG->wwwroot;');
export const browser = await require('playwright-core').chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], {encoding: 'utf8'}).trim(),
});

/** A page that is logged in, or without a name is not. Its `faults` are what PHP and scripts have complained of. */
export async function logIn(username) {
    const page = await browser.newPage({baseURL: site, viewport: {width: 1280, height: 800}});
    page.faults = [];
    page.on('pageerror', (error) => page.faults.push(error.message));
    page.on('dialog', (dialog) => page.faults.push(`a script opened a dialog: ${dialog.message()}`));
    page.on('response', async (response) => {
        const html = response.request().isNavigationRequest() ? await response.text().catch(() => '') : '';
        page.faults.push(...(html.match(/data-rel="debugging".{0,300}|<b>(Warning|Notice|Deprecated)<\/b>.{0,300}/g) ?? []));
    });
    if (username) {
        const logintoken = (await (await page.request.get('/login/index.php')).text()).match(/logintoken" value="(\w+)/)[1];
        await page.request.post('/login/index.php', {form: {username, password: 'Campus-pass1!', logintoken}});
    }
    return page;
}

/** Sets the block's two checkboxes. */
export const placeBlock = (on) =>
    php(`set_config('everydashboard', ${on}, 'block_lmsrec'); set_config('everycourse', ${on}, 'block_lmsrec');
        block_lmsrec\\placement::apply();`);
