<?php

namespace Lmsrec\Tests;

/** Real PHP-FPM behind nginx, on sockets in the test's folder, with FFI at its default setting. */
final class FpmTest extends InFolder
{
    private const WORKERS = 8;
    private const PAGE = <<<'PHP'
        <?php
        $list = Lmsrec\Engine::open(home: __DIR__ . '/home')->recommend(rand(0, 99), new Lmsrec\Request(deny: ['c0']));
        preg_match('/RssAnon:\s*(\d+)/', file_get_contents('/proc/self/status'), $memory);
        echo json_encode([getmypid(), (int) $memory[1], count($list), $list->modelVersion]);
        PHP;
    private const WRITER = <<<'PHP'
        require $argv[1];
        $engine = Lmsrec\Engine::open(home: 'home', threads: 1);
        for ($n = 0; true; $n++) {
            $engine->record([Lmsrec\Record::enrolment('new' . $n % 50, 'c' . $n % 19)]);
            if ($n % 20 === 0) {
                $engine->train();
                $engine->models(action: 'prune', keep: 0);
            }
            usleep(10000);
        }
        PHP;

    private $processes = [];

    protected function tearDown(): void
    {
        foreach ($this->processes as $process) {
            proc_terminate($process);
            proc_close($process);
        }
        parent::tearDown();
    }

    public function testWorkersServeWhileAnotherProcessRecordsAndTrains()
    {
        $this->campus()->train();
        $this->startServers();
        $this->start([PHP_BINARY, '-r', self::WRITER, self::PACKAGE . '/autoload.php']);
        [$memory, $versions] = [[], []];
        for ($sent = 0; $sent < (getenv('LMSREC_FPM_REQUESTS') ?: 20000); $sent += self::WORKERS) {
            $sockets = array_map(fn () => stream_socket_client("unix://$this->folder/http"), range(1, self::WORKERS));
            array_walk($sockets, fn ($socket) => fwrite($socket, "GET / HTTP/1.0\r\n\r\n"));
            foreach (array_map('stream_get_contents', $sockets) as $response) {
                [$worker, $kilobytes, $count, $version] = json_decode(strstr($response, "\r\n\r\n")) ?? [0, 0, 0, 0];
                $this->assertSame(10, $count, $response . file_get_contents('log'));
                [$memory[$worker][], $versions[$version]] = [$kilobytes, true];
            }
        }
        $this->assertSame('', file_get_contents('log'));
        $this->assertCount(self::WORKERS, $memory, 'a worker was replaced');
        $this->assertGreaterThan(1, count($versions));
        $this->assertTrue(proc_get_status(end($this->processes))['running']);
        foreach ($memory as $kilobytes) {
            $warm = max(array_slice($kilobytes, 0, intdiv(count($kilobytes), 4) + 1));
            $this->assertLessThan(256, end($kilobytes) - $warm, 'kilobytes of growth');
        }
    }

    private function start($command)
    {
        $this->processes[] = proc_open($command, [1 => ['file', 'log', 'a'], 2 => ['redirect', 1]], $pipes);
    }

    private function startServers()
    {
        [$here, $user, $workers] = [$this->folder, trim(shell_exec('id -un')), self::WORKERS];
        $asRoot = $user === 'root';
        file_put_contents('page.php', self::PAGE);
        file_put_contents('fpm.conf', "[global]\nerror_log = $here/log\nlog_level = warning\n[pool]\n"
            . "listen = $here/fpm\npm = static\npm.max_children = $workers\nclear_env = no\n");
        $modules = ['client_body', 'fastcgi', 'proxy', 'scgi', 'uwsgi'];
        $temporary = array_map(fn ($module) => "{$module}_temp_path $here/temporary;", $modules);
        file_put_contents('nginx.conf', ($asRoot ? 'user root;' : '') . "daemon off; pid $here/pid; events {}
            http { access_log off; " . implode(' ', $temporary) . " server { listen unix:$here/http; location / {
                fastcgi_pass unix:$here/fpm;
                fastcgi_param SCRIPT_FILENAME $here/page.php;
                fastcgi_param REQUEST_METHOD GET;
            } } }");
        $preload = ['-d', 'opcache.preload=' . self::PACKAGE . '/preload.php', '-d', "error_log=$here/log"];
        $root = $asRoot ? ['-R', '-d', 'opcache.preload_user=root'] : [];
        $this->start([glob('/usr/sbin/php-fpm*')[0], '-F', '-y', "$here/fpm.conf", ...$preload, ...$root]);
        $this->start(['/usr/sbin/nginx', '-e', "$here/log", '-c', "$here/nginx.conf"]);
        for ($waited = 0; $waited < 3000 && !(file_exists('fpm') && file_exists('http')); $waited++) {
            usleep(10000);
        }
    }
}
