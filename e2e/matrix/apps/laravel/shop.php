<?php
require 'Illuminate/autoload.php';

$app = new Illuminate\Foundation\Application(__DIR__);
$app->instance('config', new Illuminate\Config\Repository(['database' => require __DIR__.'/config/database.php']));
$app->register(Illuminate\Database\DatabaseServiceProvider::class);
$app->register(Illuminate\Redis\RedisServiceProvider::class);

$answer = $argv[1] === 'redis' ? $app['redis']->command('dbsize') : $app['db']->selectOne('SELECT current_user');
echo 'logged in: ', json_encode($answer), "\n";
